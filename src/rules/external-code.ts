import { vendorOf } from '../targets/target.js';
import type { Rule } from './rule.js';

export const externalCode: Rule = {
  title: 'kpack archives not scanned',
  kind: 'gap',
  severity: 'notice',
  gravest: 'error',
  remark: 'not scanned',
  *check({ build, diff, policyFor }) {
    const hadCode = new Set(diff?.pairs.filter(({ base }) => base.state !== 'elsewhere').map(({ head }) => head));
    for (const component of build.components.filter(({ state }) => state === 'elsewhere')) {
      const compared = hadCode.has(component);
      const isRequired = policyFor(component).targets?.some((target) => vendorOf(target) === 'amd');
      const { message, help } = component.absence!;
      const severity = compared || isRequired ? 'error' : 'notice';
      yield {
        path: component.path,
        severity,
        compared,
        message: compared ? `${message} Base had its code.` : message,
        help,
      };
    }
  },
};
