import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);
function r(t){return t.replace(/[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,n=>{let e=n.charCodeAt(0).toString(16);return n===`
`?"\\n":e.length<=2?`\\x${e.padStart(2,"0")}`:`\\u${e}`})}function u(t){return r(t).replace(/##(?=(vso)?\[)/g,"## ").replace(/^(\s*):(?=:)/,"$1\\:")}export{r as a,u as b};
