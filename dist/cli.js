#!/usr/bin/env node
import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);
import{b as r}from"./chunk-FFT6XTW4.js";import{a as t,b as o,e as n}from"./chunk-FKGJZBCL.js";import"./chunk-JIAG4PFQ.js";var[c,a,s]=[0,1,2];process.stderr.on("error",()=>{});process.on("uncaughtException",e=>{i(e),process.exit(s)});try{let{run:e}=await import("./run-HL7WGZ35.js");process.exitCode=await e(process.argv.slice(2))?c:a}catch(e){i(e),process.exitCode=s}function i(e){process.stderr.write(`${r(`fatcheck: ${p(e)}`)}
`)}function p(e){return e instanceof t?e.message:n(e)??`Unexpected failure: ${o(e)}. Please report it, with the input if you can.`}
