import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['bin/', 'tmp/', '**/node_modules/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-var': 'error' } },
  { files: ['*.js', 'bench/**/*.mjs', 'test/**/*.mjs'], languageOptions: { globals: globals.node } },
  { files: ['examples/**/*.js', 'internal/**/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['extension/*.js'], languageOptions: { globals: { ...globals.browser, ...globals.webextensions } } },
  {
    // The page scripts are joined into one scope. tsc reads them as one, and so checks the names that they share.
    files: ['adapters/browser/page/**/*.js', 'adapters/browser/tap/*.js'],
    languageOptions: { sourceType: 'script' },
    rules: { 'no-undef': 'off', 'no-unused-vars': ['error', { vars: 'local' }], 'prefer-const': 'off' },
  },
];
