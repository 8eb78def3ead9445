import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);
import{createRequire as t}from"node:module";var o=t(import.meta.url);function p(r){return o("node:crypto").createHash(r)}export{p as a};
