import js from "@eslint/js";

export default [
  js.configs.recommended,
  // tsc finds undefined names, and knows from each folder's tsconfig.json which globals exist there.
  { rules: { "no-undef": "off", eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
];
