import { vendorOf } from '../targets/target.js';
import { listOf, quote } from '../util/words.js';
import type { Rule } from './rule.js';

export const externalCode: Rule = {
  id: 'external-code',
  severity: 'notice',
  *check(context) {
    const hadCode = new Set(context.pairing?.pairs.filter(({ base }) => !base.external).map(({ head }) => head));
    for (const component of context.components) {
      if (!component.external) continue;
      const compared = hadCode.has(component);
      const isRequired = context.policyFor(component.path).targets?.some((target) => vendorOf(target) === 'amd');
      const archives = listOf(component.files[0]!.kpack!.searchPaths.map(quote), 3);
      yield {
        path: component.path,
        severity: compared || isRequired ? 'error' : 'notice',
        compared,
        message: `Its GPU code is in kpack archives, and the scan has none that holds it. It looks for ${archives || 'none'}.${compared ? ' Base had its code.' : ''}`,
        help: 'Add the device packages or the `.kpack` folder to the same scan.',
      };
    }
  },
};
