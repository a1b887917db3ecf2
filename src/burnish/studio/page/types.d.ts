// What the server sends, for the type checker. studio/descriptions.py and studio/document.py write it.

type Vector = number[];

interface Parameter {
  name: string;
  kind: string;
  default: any;
  help: string;
  low: number | null;
  high: number | null;
  choices: string[];
}

interface Pin extends Parameter {
  accepts: string[];
  collects: boolean;
  required: boolean;
  typed: boolean;
}

interface NodeType {
  category: string;
  help: string;
  output: string;
  pins: Pin[];
}

interface NodeState {
  name: string;
  type: string;
  length: number | null;
  place: Vector | null;
  furtherPins: Pin[];
  inputs: Record<string, { wires: string[]; values?: any[]; written?: any[]; summary?: string }>;
}

interface PatchState {
  nodes: NodeState[];
  folder: string;
  error: { text: string; node?: string; pin?: string; reason?: string } | null;
  heaviest: string | null;
  conflict: string | null;
  changed: boolean;
  canUndo: boolean;
  canRedo: boolean;
}

interface Doc {
  name: string | null;
  objects: number;
  triangles: number;
  heavy: boolean;
  lamps: number;
  cameras: string[];
  animations: [name: string, seconds: number][];
  warnings: string[];
  files: string[];
  missing: string[];
  own: Record<string, any>;
  model: { scenes: string[]; variants: string[]; choices: Record<string, any>; error: string | null } | null;
  patch: PatchState | null;
  news?: string;
}

interface Work {
  name: string | null;
  patch: { text: string; saved: string } | null;
  overrides: object[];
  script: string | null;
}

interface StudioFile {
  name: string;
  kind: string;
  others?: StudioFile[];
  strays?: string[];
}

interface Offers {
  first: StudioFile | null;
  folder: string;
  device: string;
  skies: string[];
  toneCurves: string[];
  presets: Record<string, { base_color: Vector; metallic: number }>;
  nodeTypes: Record<string, NodeType>;
  models: string[];
  questions: { text: string; answers: { text: string; why: string; correct?: boolean; show: any }[] }[];
}

/** The element that a selector such as `button.quiet` makes. */
type Made<Selector extends string> = Selector extends `${infer Tag}.${string}`
  ? Made<Tag>
  : Selector extends keyof HTMLElementTagNameMap
    ? HTMLElementTagNameMap[Selector]
    : HTMLElement;
