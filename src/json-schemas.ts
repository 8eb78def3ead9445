import * as z from 'zod/mini';
import { reportSchema } from './report/schema.js';
import { settingsSchema } from './settings/schema.js';

/** The build writes these into dist/. As input, a report may have fields that a later release added. */
export const jsonSchemas = {
  'config.schema.json': {
    title: 'fatcheck config',
    ...z.toJSONSchema(settingsSchema('file'), { target: 'draft-7', io: 'input' }),
  },
  'report.schema.json': {
    title: 'fatcheck report',
    ...z.toJSONSchema(reportSchema, { target: 'draft-7', io: 'input' }),
  },
};
