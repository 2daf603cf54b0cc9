#!/usr/bin/env node
// A cargo runner for wasm32-unknown-unknown. tests/support/wasm.rs and tests/sample are its guests.
const [file, ...words] = process.argv.slice(2);
Error.stackTraceLimit = 40;
let guest, panic = "", simdChecks = 0;
const text = (start, length) => Buffer.from(guest.memory.buffer, start, length).toString();
const host = {
    print: (start, length) => require("fs").writeSync(2, text(start, length)),
    will_trap: (start, length) => { panic = text(start, length); },
    count_simd_check: () => { simdChecks++; },
    has_argument: (start, length) => words.includes(text(start, length)),
    seconds: () => Number(process.hrtime.bigint()) / 1e9,
    attempt(work) {
        panic = "";
        try {
            guest.run_attempt(work);
        } catch (trap) {
            if (!panic) throw trap;
        }
        panic = "";
    },
};
guest = new WebAssembly.Instance(new WebAssembly.Module(require("fs").readFileSync(file)), { host }).exports;
try {
    process.exitCode = guest.main(0, 0);
} catch (trap) {
    // The harness takes its hook back after the last test, which std refuses once a trap has been caught.
    if (!/take_hook.*\n.*test_main/.test(trap.stack)) {
        console.error(panic || trap);
        process.exit(101);
    }
}
console.error(`${simdChecks} checks ran on simd128`);
if (!simdChecks) process.exitCode = 1;
