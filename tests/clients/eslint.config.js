import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "max-len": ["error", 110],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
