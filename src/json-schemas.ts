import * as z from 'zod';
import { reportSchema } from './report/schema.js';
import { settingsType } from './settings/schema.js';

/** The build writes these into dist/. As input, a report may have fields that a later release added. */
export const jsonSchemas = {
  'config.schema.json': { title: 'fatcheck config', ...z.toJSONSchema(settingsType.typed(z), { target: 'draft-7' }) },
  'report.schema.json': {
    title: 'fatcheck report',
    ...z.toJSONSchema(reportSchema, { target: 'draft-7', io: 'input' }),
  },
};
