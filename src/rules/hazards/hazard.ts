import type { HazardCause } from '../../names/rules.js';
import type { Draft } from '../rule.js';

/** A finding on a component, whose path the rule adds. */
export interface Hazard extends Omit<Draft, 'path' | 'cause'> {
  cause: HazardCause;
}
