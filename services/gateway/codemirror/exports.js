// What the composer imports from CodeMirror. The bundle holds only what these need.
export {
  history, historyKeymap, insertNewline, isolateHistory, moveLineDown, moveLineUp, redo, redoDepth, standardKeymap, undo, undoDepth,
} from "@codemirror/commands";
export { EditorState, StateEffect, StateField, Transaction } from "@codemirror/state";
export { EditorView, GutterMarker, gutter, highlightActiveLine, keymap, placeholder } from "@codemirror/view";
