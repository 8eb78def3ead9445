import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);
import{a}from"./chunk-TB5JVGPQ.js";import"./chunk-QDJDOD2E.js";import"./chunk-7BGCSGK5.js";import"./chunk-4W4LMFQS.js";import"./chunk-RDVAZIAV.js";import"./chunk-MIWB4WQG.js";import"./chunk-LM7H2LTE.js";import"./chunk-JIAG4PFQ.js";export{a as parseReport};
