import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['bin/', '**/tmp/', '**/node_modules/', '**/*.bundle.js'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-var': 'error' } },
  { files: ['*.js', 'bench/**/*.mjs', 'npm/*.js', 'scripts/*.mjs', 'test/**/*.mjs', 'test/realapps/stacks/**/*.js'], languageOptions: { globals: globals.node } },
  { files: ['bench/corpus/apps/**/*.js', 'examples/**/*.js', 'internal/**/*.js', 'adapters/**/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['test/gallery/pages/*.{js,jsx}', 'test/next/helpdesk/**/*.{js,jsx}'], languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } }, rules: { 'no-unused-vars': ['error', { varsIgnorePattern: '^[A-Z]', argsIgnorePattern: '^[A-Z_]' }] } },
  // A misspelt name is one of the planted faults.
  { files: ['bench/corpus/apps/*/broken/*.js'], rules: { 'no-undef': 'off', 'no-unused-vars': 'off' } },
  { files: ['extension/*.js'], languageOptions: { globals: { ...globals.browser, ...globals.webextensions } } },
];
