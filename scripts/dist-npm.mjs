// Packs the archives of a folder for npm: a package with the binary for each platform, in FOLDER/npm/platforms, and in
// FOLDER/npm the package that users name. npm installs only the platform that fits, and runs no script.
//
//   node scripts/dist-npm.mjs FOLDER VERSION
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const [folder, tag = ''] = process.argv.slice(2);
const version = tag.replace(/^v/, '');
if (!/^\d+\.\d+\.\d+(-[\w.]+)?$/.test(version)) throw new Error(`"${tag}" is not a version such as v1.2.3`);
const launcher = { ...JSON.parse(fs.readFileSync(path.join(root, 'npm/package.json'), 'utf8')), version, optionalDependencies: {} };

/** @param {object} manifest @param {string} into @param {(dir: string) => void} fill */
function pack(manifest, into, fill) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'uidebug-npm-'));
  try {
    fill(dir);
    fs.copyFileSync(path.join(root, 'LICENSE'), path.join(dir, 'LICENSE'));
    fs.writeFileSync(path.join(dir, 'package.json'), JSON.stringify(manifest, null, 2));
    fs.mkdirSync(into, { recursive: true });
    execFileSync('npm', ['pack', '--loglevel=error', '--pack-destination', into], { cwd: dir, stdio: 'inherit' });
  } finally {
    fs.rmSync(dir, { recursive: true });
  }
}

for (const file of fs.readdirSync(folder)) {
  const [, archive, system, arch] = /^(uidebug-(\w+)-(\w+))\.tar\.gz$/.exec(file) ?? [];
  if (!archive) continue;
  const cpu = arch === 'amd64' ? 'x64' : arch;
  const { license, repository } = launcher, name = `${launcher.name}-${system}-${cpu}`;
  launcher.optionalDependencies[name] = version;
  pack(
    { name, version, description: `The binary of ${launcher.name} for ${system} on ${cpu}`, license, repository, os: [system], cpu: [cpu], preferUnplugged: true },
    path.resolve(folder, 'npm/platforms'),
    (dir) => execFileSync('tar', ['-xzf', path.resolve(folder, file), '-C', dir, '--strip-components=1', `${archive}/uidebug`]),
  );
}
if (!Object.keys(launcher.optionalDependencies).length) throw new Error(`${folder} has no archive; run \`make dist\``);
pack(launcher, path.resolve(folder, 'npm'), (dir) => {
  for (const file of ['npm/uidebug.js', 'README.md']) fs.copyFileSync(path.join(root, file), path.join(dir, path.basename(file)));
});
