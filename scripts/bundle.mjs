// Bundles the scripts that run in a page. The bundles are committed, so that `go build` needs no Node.
//
//   node scripts/bundle.mjs [--check]
//
// The type checker tells which expressions use a built-in, and each is rewritten to use adapters/web/page/builtins.js.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import ts from 'typescript';

const ROOT = path.dirname(import.meta.dirname);
const PAGE = path.join(ROOT, 'adapters/web/page');
const BUILTINS = path.join(PAGE, 'builtins.js');

const UNFORGEABLE = /^(globalThis|window|document|location|top|undefined|Infinity|NaN)$/;
const NAMESPACE = /^(Math|JSON|Reflect|CSS)$/;
const PINNED_TYPE = /^(?:Readonly)?(Array|String|RegExp|Map|Set|WeakMap|WeakSet|Promise)$/;
const MAY_HAVE_NAMES = /^(EventTarget|Node|ChildNode|ParentNode|Element|HTMLElement|HTMLFormElement|Document)$/;

const scriptsIn = (/** @type {string} */ dir) => fs.readdirSync(dir).filter((name) => /(?<!bundle)\.js$/.test(name)).sort().map((name) => path.join(dir, name));
const checks = scriptsIn(path.join(ROOT, 'internal/rules'));
const modules = [...scriptsIn(PAGE), ...checks].filter((file) => file !== BUILTINS);
const { options } = ts.convertCompilerOptionsFromJson(JSON.parse(fs.readFileSync(path.join(ROOT, 'tsconfig.json'), 'utf8')).compilerOptions, ROOT);
const program = ts.createProgram(modules, options);
const checker = program.getTypeChecker();

/** @type {Map<string, string>} the definition of each name that stands for a built-in */
const pins = new Map();

/** @param {string} how a function of builtins.js @param {...string} names @returns {string} */
function pin(how, ...names) {
  const id = `$${names.join('_')}${how === 'optional' ? '_or' : ''}`;
  pins.set(id, `/* @__PURE__ */ builtins.${how}(${names.map((name) => `'${name}'`).join(', ')})`);
  return id;
}

/** @param {ts.Node} node @returns {readonly ts.Declaration[]} its declarations, if they are all the platform's */
function platformDeclarations(node) {
  const all = checker.getSymbolAtLocation(node)?.declarations ?? [];
  return all.every((d) => program.isSourceFileDefaultLibrary(d.getSourceFile())) ? all : [];
}

/** @param {ts.Node} node @returns {node is ts.Identifier} */
function isGlobal(node) {
  if (!ts.isIdentifier(node) || UNFORGEABLE.test(node.text)) return false;
  const { name, propertyName } = /** @type {ts.BindingElement} */ (node.parent);
  return name !== node && propertyName !== node && platformDeclarations(node).length > 0;
}

/** @param {ts.Identifier} node @returns {boolean} */
function isFixed(node) {
  const type = checker.getTypeAtLocation(node);
  return NAMESPACE.test(node.text) || type.getCallSignatures().length + type.getConstructSignatures().length > 0 && !node.text.startsWith('on');
}

/** @param {ts.Node} node @returns {boolean} */
function mayHaveNames(node) {
  const type = checker.getTypeAtLocation(node).getNonNullableType();
  return (type.isUnion() ? type.types : [type]).some((part) => MAY_HAVE_NAMES.test(part.symbol?.name ?? ''));
}

/** @param {ts.Node} node @returns {string} */
function rewrite(node) {
  if (isGlobal(node)) return isFixed(node) ? pin('value', node.text) : `${pin('live', node.text)}()`;
  if (ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression)) {
    const { expression: self, name } = node.expression;
    const args = node.arguments.map(rewrite);
    if (isGlobal(self) && isFixed(self)) return `${pin('bound', self.text, name.text)}(${args})`;
    const [type, ...others] = new Set(platformDeclarations(name).map((d) => PINNED_TYPE.exec(/** @type {ts.InterfaceDeclaration} */ (d.parent).name?.text ?? '')?.[1]));
    if (type && !others.length) return `${pin(ts.isOptionalChain(node) ? 'optional' : 'method', type, name.text)}(${[rewrite(self), ...args]})`;
  }
  if (ts.isPropertyAccessExpression(node)) {
    const assigned = ts.isBinaryExpression(node.parent) && node.parent.left === node && node.parent.operatorToken.kind === ts.SyntaxKind.EqualsToken;
    const self = rewrite(node.expression);
    // A call breaks an optional chain in two, so each later link must be optional too.
    return `${mayHaveNames(node.expression) && !assigned ? `$dom(${self})` : self}${ts.isOptionalChain(node) ? '?.' : '.'}${node.name.text}`;
  }
  const source = node.getSourceFile().text;
  let [text, from] = ['', node.getStart()];
  node.forEachChild((child) => {
    const brokenChain = ts.isElementAccessExpression(node) && ts.isOptionalChain(node) && !node.questionDotToken && child === node.expression;
    text += source.slice(from, child.getStart()) + rewrite(child) + (brokenChain ? '?.' : '');
    from = child.end;
  });
  return text + source.slice(from, node.end);
}

const rewritten = new Map(modules.map((file) => [file, rewrite(/** @type {ts.SourceFile} */ (program.getSourceFile(file)))]));
const pinned = `import * as builtins from './builtins.js'; export { dom as $dom } from './builtins.js';\n${
  [...pins].sort().map(([id, definition]) => `export const ${id} = ${definition};`).join('\n')}`;

const entries = {
  agent: `import { install } from './start.js';\n${checks.map((file, i) => `import check${i} from '${path.relative(PAGE, file)}';`).join('\n')}
    export const start = () => install([${checks.map((_, i) => `check${i}`)}]);`,
  clock: `export { setClock as start } from './clock.js';`,
  freeze: `export { freeze as start } from './freeze.js';`,
  probe: `export { installProbe as start } from './probe.js';`,
  tap: `export { installTap as start } from './tap.js';`,
};

for (const [name, contents] of Object.entries(entries)) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: PAGE }, absWorkingDir: ROOT, bundle: true, format: 'iife', globalName: 'bundle', write: false, inject: ['pinned'],
    banner: { js: '// Code generated by scripts/bundle.mjs. DO NOT EDIT.' },
    plugins: [{
      name: 'built-ins',
      setup(bundler) {
        bundler.onResolve({ filter: /^pinned$/ }, () => ({ path: 'pinned', namespace: 'made' }));
        bundler.onLoad({ filter: /./, namespace: 'made' }, () => ({ contents: pinned, resolveDir: PAGE }));
        bundler.onLoad({ filter: /\.js$/ }, (file) => (rewritten.has(file.path) ? { contents: rewritten.get(file.path) } : undefined));
      },
    }],
  });
  const file = path.join(PAGE, `${name}.bundle.js`);
  if (!process.argv.includes('--check')) {
    fs.writeFileSync(file, outputFiles[0].text);
  } else if (fs.readFileSync(file, 'utf8') !== outputFiles[0].text) {
    console.error(`${path.relative(ROOT, file)} is older than its sources; run \`make bundle\`, and commit it`);
    process.exitCode = 1;
  }
}
