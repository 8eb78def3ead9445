import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);
import{a}from"./chunk-X7QYDHFR.js";import"./chunk-QDJDOD2E.js";import"./chunk-JXVM6JCF.js";import"./chunk-OXUMGVAD.js";import"./chunk-HCWMGH6C.js";import"./chunk-RDVAZIAV.js";import"./chunk-MIWB4WQG.js";import"./chunk-G2VLCE46.js";import"./chunk-JIAG4PFQ.js";export{a as parseReport};
