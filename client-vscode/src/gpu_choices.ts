// The GPU that the user has picked for each file. Free of the editor's API, so it is tested without an editor.
//
// What is stored must open in every later release. `gpuByUri` maps a URI to a GPU's name. `gpuFeaturesByUri` maps it
// to features as for --mattr, and is absent from what 0.1.0 stored. `runLineByUri` maps it to the command of
// a RUN line, and is absent before 0.3.0. Where only that is picked, the name of the GPU is empty.

export interface GpuChoice {
  cpu: string;
  /** Empty where the server is to work them out. */
  features: string;
  /** Without it, the first RUN line counts. */
  runLine?: string;
}

/** As much of VS Code's Memento as is needed. */
export interface Store {
  get<Value>(key: string, otherwise: Value): Value;
  update(key: string, value: unknown): PromiseLike<void>;
}

type ByUri = Record<string, string | undefined>;

const cpusKey = "gpuByUri";
const featuresKey = "gpuFeaturesByUri";
const runLinesKey = "runLineByUri";

export function isUntitled(uri: string): boolean {
  return uri.startsWith("untitled:");
}

function read(store: Store, uri: string): GpuChoice | undefined {
  const cpu = store.get<ByUri>(cpusKey, {})[uri];
  const features = store.get<ByUri>(featuresKey, {})[uri] ?? "";
  const runLine = store.get<ByUri>(runLinesKey, {})[uri];
  return cpu === undefined ? undefined : { cpu, features, ...(runLine !== undefined && { runLine }) };
}

async function write(store: Store, uri: string, choice: GpuChoice | undefined): Promise<void> {
  const update = (key: string, value: string | undefined): PromiseLike<void> =>
    store.update(key, { ...store.get<ByUri>(key, {}), [uri]: value });
  await Promise.all([
    update(cpusKey, choice?.cpu),
    update(featuresKey, choice?.features),
    update(runLinesKey, choice?.runLine),
  ]);
}

function urisIn(store: Store): string[] {
  return Object.keys(store.get<ByUri>(cpusKey, {})).filter((uri) => read(store, uri));
}

export class GpuChoices {
  /** Each window has an Untitled-1 of its own, so the choices for those are kept with the window. */
  constructor(
    private readonly forFiles: Store,
    private readonly forUntitled: Store,
  ) {}

  get(uri: string): GpuChoice | undefined {
    return read(this.storeOf(uri), uri);
  }

  set(uri: string, choice: GpuChoice | undefined): Promise<void> {
    return write(this.storeOf(uri), uri, choice);
  }

  /** `from` is a file or a folder. */
  async move(from: string, to: string): Promise<void> {
    const under = (root: string): string[] =>
      urisIn(this.forFiles).filter((uri) => uri === root || uri.startsWith(`${root}/`));
    const moved = under(from).map((uri) => [to + uri.slice(from.length), this.get(uri)] as const);
    await Promise.all([
      ...[...under(from), ...under(to)].map((uri) => this.set(uri, undefined)),
      ...moved.map(([uri, choice]) => this.set(uri, choice)),
    ]);
  }

  /** When a window starts, with the untitled documents that it has restored. 0.1.0 kept their choices among the files'. */
  async restoreUntitled(restored: string[]): Promise<void> {
    const gone = urisIn(this.forUntitled).filter((uri) => !restored.includes(uri));
    const old = restored.filter((uri) => read(this.forFiles, uri));
    await Promise.all([
      ...gone.map((uri) => this.set(uri, undefined)),
      ...old.map((uri) => this.set(uri, this.get(uri) ?? read(this.forFiles, uri))),
      ...old.map((uri) => write(this.forFiles, uri, undefined)),
    ]);
  }

  private storeOf(uri: string): Store {
    return isUntitled(uri) ? this.forUntitled : this.forFiles;
  }
}
