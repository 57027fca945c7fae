import { Editor } from '@tiptap/core';
import StarterKit from '@tiptap/starter-kit';
import { basicSetup, EditorView } from 'codemirror';
import * as monaco from 'monaco-editor/editor/editor.api.js';
import { useEffect, useRef } from 'react';
import { show } from './page.jsx';

globalThis.MonacoEnvironment = { getWorker: () => new Worker('/monaco-worker.js', { type: 'module' }) };

/** @param {{title: string, mount: (parent: HTMLElement) => unknown}} props */
function Mounted({ title, mount }) {
  const holder = useRef(/** @type {HTMLDivElement | null} */ (null));
  useEffect(() => { if (holder.current) mount(holder.current); }, []);
  return <><h2>{title}</h2><div ref={holder} style={{ width: '100%', height: 100, overflow: 'auto', border: '1px solid #767676' }} /></>;
}

const oneLine = (/** @type {string} */ text) => text.replaceAll('\n', '/');

show(({ tell }) => <>
  <Mounted title="Monaco" mount={(parent) => {
    const editor = monaco.editor.create(parent, { value: 'select old', ariaLabel: 'Query', minimap: { enabled: false }, automaticLayout: true });
    editor.onDidChangeModelContent(() => tell('Query', oneLine(editor.getValue())));
  }} />
  <Mounted title="CodeMirror" mount={(parent) => new EditorView({
    parent, doc: 'let old',
    extensions: [basicSetup, EditorView.contentAttributes.of({ 'aria-label': 'Script' }), EditorView.updateListener.of((u) => u.docChanged && tell('Script', oneLine(u.state.doc.toString())))],
  })} />
  <Mounted title="TipTap" mount={(element) => new Editor({
    element, extensions: [StarterKit], content: '<p>An <b>old</b> note</p>', editorProps: { attributes: { role: 'textbox', 'aria-label': 'Note' } },
    onUpdate: ({ editor }) => tell('Note', editor.getText({ blockSeparator: '/' })),
  })} />
</>);
