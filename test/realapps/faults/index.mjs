// Faults to seed into the real apps. They and their labels are model-labelled, and were chosen from the manual alone, before any
// audit of a seeded app. Never change or drop one because it is missed.
//
// Each app has groups of faults that do not mask each other. A group is one audit, from `start`, with `flags`. A fault has:
//   what     the slip
//   rules    the rule that should report it, then others that would fairly do
//   page     where a user meets it
//   needs    '--writes', '--faults' or 'persona', if it cannot be seen without
//   match    a pattern for the finding: its path and query, then its text, evidence, element and repro, a line each
//   rewrite  see ../proxy.mjs
//   shows    steps from `page` that all succeed with the fault, and not without it
import datasette from './datasette.mjs';
import django from './django.mjs';
import gitea from './gitea.mjs';
import jupyterlab from './jupyterlab.mjs';
import nodeRed from './node-red.mjs';

export const GROUPS = { gitea, django, datasette, jupyterlab, nodeRed };
