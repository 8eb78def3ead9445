import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);
import{a}from"./chunk-2K3TQ6FK.js";import"./chunk-QDJDOD2E.js";import"./chunk-JXVM6JCF.js";import"./chunk-AXTVH477.js";import"./chunk-A67F4IBO.js";import"./chunk-RDVAZIAV.js";import"./chunk-MIWB4WQG.js";import"./chunk-55KBTO32.js";import"./chunk-JIAG4PFQ.js";export{a as parseReport};
