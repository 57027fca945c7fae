// Apps that other people wrote, installed under bin/ by `scripts/provide realapps`, each with some data.
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { root } from '../harness.mjs';

const bin = path.join(root, 'bin', '.realapps', 'bin');
export const PASSWORD = 'Tr1al-only-0f-real-apps';

const run = (program, args, options) => execFileSync(path.join(bin, program), args, { encoding: 'utf8', stdio: 'pipe', ...options });

async function serve(t, program, args, options, url) {
  const log = path.join(options.cwd, 'server.log');
  const output = fs.openSync(log, 'a');
  const server = spawn(path.join(bin, program), args, { ...options, stdio: ['ignore', output, output] });
  t.after(() => server.kill('SIGKILL'));
  for (let tries = 0; !(await fetch(url).catch(() => undefined))?.ok; tries++) {
    if (tries > 300) throw new Error(`${program} did not start: ${fs.readFileSync(log, 'utf8')}`);
    await sleep(200);
  }
  return log;
}

/** Each table of an SQLite file, as its rows. */
export function dump(file) {
  const script = `import json, sqlite3, sys
db = sqlite3.connect(sys.argv[1]); db.row_factory = sqlite3.Row
names = [r[0] for r in db.execute("select name from sqlite_master where type = 'table'")]
print(json.dumps({n: [dict(r) for r in db.execute(f'select * from "{n}"')] for n in names}, default=repr))`;
  return JSON.parse(run('python', ['-c', script, file], { maxBuffer: 1 << 28 }));
}

async function gitea(t, cwd, port = 3300) {
  const url = `http://127.0.0.1:${port}`;
  fs.writeFileSync(path.join(cwd, 'app.ini'), `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = ${cwd}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${cwd}/gitea.db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
logger.access.MODE = ,
ACCESS_LOG_TEMPLATE = ACCESS "{{.Ctx.Req.Method}} {{.Ctx.Req.URL.RequestURI}} HTTP
`);
  const options = { cwd, env: { ...process.env, HOME: cwd } };
  const config = ['--config', path.join(cwd, 'app.ini')];
  run('gitea', ['migrate', ...config], options);
  for (const [name, ...flags] of [['boss', '--admin'], ['kim']]) {
    run('gitea', ['admin', 'user', 'create', ...config, '--username', name, '--password', PASSWORD, '--email', `${name}@example.test`, '--must-change-password=false', ...flags], options);
  }
  const log = await serve(t, 'gitea', ['web', ...config], options, url);
  const api = async (user, route, body, method = 'POST') => {
    const headers = { 'content-type': 'application/json', authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}` };
    const answer = await fetch(`${url}/api/v1${route}`, { method, headers, body: JSON.stringify(body) });
    if (!answer.ok) throw new Error(`${route}: ${await answer.text()}`);
  };
  await api('boss', '/orgs', { username: 'acme' });
  await api('boss', '/user/repos', { name: 'shop', auto_init: true, readme: 'Default', issue_labels: 'Default' });
  await api('boss', '/repos/boss/shop/contents/notes.md', { content: btoa('# Notes\n'), new_branch: 'notes', branch: 'main' });
  await api('boss', '/repos/boss/shop/pulls', { title: 'Add notes', head: 'notes', base: 'main' });
  await api('boss', '/repos/boss/shop/milestones', { title: 'Spring' });
  await api('boss', '/repos/boss/shop/releases', { tag_name: 'v1.0', name: 'First' });
  for (const title of ['The cart forgets', 'Prices are pale']) await api('boss', '/repos/boss/shop/issues', { title, body: '- [ ] look into it' });
  await api('boss', '/repos/boss/shop/issues/2/comments', { body: 'Seen here too.' });
  for (const name of ['atlas', 'billing', 'courier', 'depot']) await api('kim', '/user/repos', { name });
  await api('boss', '/users/boss/tokens', { name: 'deploy', scopes: ['read:user'] });
  // A user's first login sets their language.
  await api('boss', '/user/settings', { language: 'en-US' }, 'PATCH');
  await sleep(5000); // Its queues finish what the above began.
  return {
    url, log, database: path.join(cwd, 'gitea.db'),
    starts: ['/', '/boss/shop/issues/2', '/boss/shop/settings', '/user/settings/applications', '/-/admin/users/2/edit'],
    persona: { path: '/user/login', fields: { user_name: 'boss', password: PASSWORD }, submit: 'css=form button.primary' },
    // Sessions, last-seen times, and what merely showing a page sets: that an issue has been seen, and the style of diffs.
    aside: { session: '*', user: ['last_login_unix', 'updated_unix', 'diff_view_style'], issue_user: ['is_read'] },
  };
}

async function django(t, cwd, port = 3301) {
  const url = `http://127.0.0.1:${port}`;
  const options = { cwd, env: { ...process.env, PYTHONUNBUFFERED: '1' } };
  run('django-admin', ['startproject', 'site1', '.'], options);
  fs.appendFileSync(path.join(cwd, 'site1', 'settings.py'), `
INSTALLED_APPS += ['django.contrib.sites', 'django.contrib.flatpages', 'django.contrib.redirects']
SITE_ID = 1
`);
  fs.appendFileSync(path.join(cwd, 'site1', 'urls.py'), `
from django.contrib.redirects.admin import RedirectAdmin
RedirectAdmin.list_per_page = 5
`);
  run('python', ['manage.py', 'migrate'], options);
  run('python', ['manage.py', 'shell', '-c', `from django.contrib.auth.models import *
from django.contrib.flatpages.models import FlatPage
from django.contrib.redirects.models import Redirect
User.objects.create_superuser('boss', 'boss@example.test', '${PASSWORD}')
for n in range(12): User.objects.create_user(f'clerk{n}', f'clerk{n}@example.test').groups.add(Group.objects.get_or_create(name=f'Team {n % 3}')[0])
for n in ['about', 'terms']: FlatPage.objects.create(url=f'/{n}/', title=n, content='Some words.').sites.add(1)
for n in 'blog careers contact faq help jobs legal news old press shop team'.split(): Redirect.objects.create(site_id=1, old_path=f'/{n}/', new_path='/about/')`], options);
  const log = await serve(t, 'python', ['manage.py', 'runserver', '--noreload', `127.0.0.1:${port}`], options, `${url}/admin/login/`);
  return {
    url, log, database: path.join(cwd, 'db.sqlite3'), starts: ['/admin/', '/admin/auth/group/1/change/', '/admin/auth/user/1/change/'],
    persona: { path: '/admin/login/', fields: { username: 'boss', password: PASSWORD }, submit: 'Log in' },
    aside: { django_session: '*', auth_user: ['last_login'] },
  };
}

async function datasette(t, cwd, port = 3302) {
  const url = `http://127.0.0.1:${port}`;
  run('python', ['-c', `import sqlite3
db = sqlite3.connect('shop.db'); db.execute('create table lamps (id integer primary key, name text, kind text, price real, added text)')
words = 'Arc Clip Globe Tripod Banker Paper Brass Amber Opal Linen Cedar Slate Coral Ivory'.split()
db.executemany('insert into lamps values (?, ?, ?, ?, ?)', [(i + 1, w + ' lamp', ['Desk', 'Floor', 'Wall'][i % 3], i * 37 % 140 + 4.5, f'2031-{i * 5 % 12 + 1:02}-{i + 1:02}') for i, w in enumerate(words)])
db.execute('create table makers (id integer primary key, name text, city text, staff integer)')
db.executemany('insert into makers values (null, ?, ?, ?)', [('Lumen', 'Oslo', 40), ('Beacon', 'Turin', 7), ('Wick', 'Oslo', 112), ('Halo', 'Ghent', 23), ('Ember', 'Turin', 9), ('Prism', 'Oslo', 65)])
db.commit()`], { cwd });
  await serve(t, 'datasette', ['shop.db', '--port', `${port}`, '--setting', 'default_page_size', '6'], { cwd }, url);
  return { url, starts: ['/shop/lamps'] };
}

async function jupyterlab(t, cwd, port = 3303) {
  const url = `http://127.0.0.1:${port}`;
  const files = path.join(cwd, 'files');
  fs.mkdirSync(files);
  for (const name of ['budget.csv', 'notes.md', 'plan.txt', 'survey.json', 'todo.txt']) fs.writeFileSync(path.join(files, name), name.endsWith('json') ? '{}' : `${name},1\n`);
  const args = ['--allow-root', '--no-browser', `--port=${port}`, '--IdentityProvider.token=', `--ServerApp.root_dir=${files}`];
  await serve(t, 'jupyter-lab', args, { cwd, env: { ...process.env, HOME: cwd, PATH: `${bin}:${process.env.PATH}` } }, `${url}/lab`);
  return { url, starts: ['/lab'] };
}

async function nodeRed(t, cwd, port = 3304) {
  const url = `http://127.0.0.1:${port}`;
  await serve(t, '../node_modules/.bin/node-red', ['--userDir', cwd, '--port', `${port}`, '-D', 'uiHost=127.0.0.1', '-D', 'editorTheme.tours=false', '--no-telemetry'], { cwd }, url);
  return { url, starts: ['/'] };
}

export const APPS = { gitea, django, datasette, jupyterlab, nodeRed };
