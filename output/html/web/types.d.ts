// The data that page_data.hpp and the server write, and what several modules share. Times are nanoseconds.

interface ThreadId { rank: number; thread: number }
interface Period { begin: number; end: number }
interface Span extends ThreadId, Period {}
interface Site { brief: string; full: string }
interface Table<Item> { rows: Item[]; leftOut: number }
type GoTo = (span: Span) => void;

// The report.

interface Finding {
  kind: string; isVerdict: boolean; ranks: string; gain: number | null; text: string; advice: string;
  worst: Span | null;
}
interface Efficiency { label: string; value: number | null; factors: Efficiency[] }
interface Placed { name: string; site: Site | null }
interface Timed extends Placed, ThreadId { time: number; functions?: string; worst?: Span }
interface WaitRow extends Timed { kind: string; count: number }
interface DeviceRow { rank: number; device: number; time: number; share: number | null; whileIdle: string }
interface PhaseRow { name: string; time: number; waiting: number; path: number; efficiency: number | null }
interface ProfileRow extends Placed {
  source: string; count: number; time: number; median: number | null; longest: number | null; most: number;
  rank: number;
}
interface FunctionRow extends Placed { time: number; total: number; most: number; rank: number }
interface CallPathRow { name: string; path: string[]; count: number; time: number }
interface MatrixData { first: number; last: number; step: number; cells: number[][] }
interface Fault { rank: number; word: string; time?: number; how?: string; where?: string }
interface FlameNode { name: string; site: string; time: number; children: FlameNode[]; owner?: number }
interface StepPoint { index: number; count: number; shortest: number; longest: number; slowest: Span; which: number }
interface StepsData { lines: string[]; median: number; points: StepPoint[] }
interface CourseBin extends Period { parts: number[] }
interface CriticalPath { segments: Span[]; isSummary: boolean; lines: Table<Timed> }

interface Heading { program: string; size: string; run: string[]; isWhole: boolean; missing: Table<string> }
interface ReportData extends Heading {
  verdict: string[];
  faults: Fault[];
  findings: Finding[];
  coverage: string;
  efficiency: Efficiency;
  efficiencyNotes: string[];
  openCalls: Table<Timed>;
  causes: Table<Timed>;
  waits: Table<WaitRow>;
  devices: Table<DeviceRow>;
  phases: Table<PhaseRow>;
  profile: Table<ProfileRow>;
  functions: Table<FunctionRow>;
  callPaths: Table<CallPathRow>;
  flame: { nodes: [parent: number, name: string, site: string, time: number, owner: number][]; least: number } | null;
  steps: StepsData | null;
  course: { bins: CourseBin[]; limits: string[] } | null;
  criticalPath: CriticalPath;
  matrix: MatrixData | null;
}

// The timeline, as it is sent.

interface HeatData { step: number; rows: [rank: number, letters: string][] }
interface OutlineData extends Period {
  rows: [rank: number, thread: number, begin: number, end: number, outside: number | null, name: string,
    levels: number, hasSamples: boolean][];
  counters: [rank: number, label: number, isSampled: boolean][];
  labels: [name: string, site: string, colour: number, siteId: number][];
  heat: HeatData;
  lacksThreads: boolean;
  lacksCounters: boolean;
  lacksNames: boolean;
}
// Its strings are lists of numbers.
interface TrackData extends ThreadId { levels: string[]; samples: string; bins?: string; shares?: string }
// Within so much time, one item may stand for several. 0 where all are there.
interface Grains { slices: number; bins: number; samples: number; counters: number }
interface StretchData extends Period {
  grains: Grains;
  hasAllMessages: boolean;
  tracks: TrackData[];
  messages: number[][];
  counters: { rank: number; label: number; points: number[][] }[];
  frames: string;
  sites: [id: number, name: string, place: string, owner: number][];
}
interface InstanceData extends Span { level: number; label: number }
interface StandingPage {
  report: ReportData;
  timeline?: { outline: OutlineData; stretches: StretchData[]; longest: InstanceData[] };
}
interface Overview { heading: Heading; outline: OutlineData; isRunning: boolean }
interface Progress { done: number }
interface Wait { kind: string; length: number; partner: ThreadId; until: number }
interface Particulars { arguments: [string, string][]; messages: number[][]; waits: Wait[]; hasWaits: boolean }
interface SourceLines { file: string; line: number; first: number; lines: string[]; note: string }

// The timeline, unpacked.

interface Label { name: string; site: string; colour: number; siteId: number }
interface Frame { caller: Frame | null; name: string; place: string; siteId: number; owner: number }
interface Slice extends Period { label: Label; frame: Frame | null }
interface Sample extends Period { weight: number; frame: Frame | null; isBlocked: boolean }
interface Piece extends Period { label: Label; shares: number[] }
interface Step extends Period { low: number; high: number; last: number }
interface Message {
  from: ThreadId; to: ThreadId; sent: number; received: number; completed: number; posted: number; bytes: number;
  tag: number;
}
interface Arrow { message: Message; x0: number; y0: number; x1: number; y1: number }
interface Lane { rank: number; top: number; height: number }
interface Row extends Span, Lane {
  outside: Label | null; name: string; levels: number; hasSamples: boolean; fault?: Fault;
  shownLevels: number; showsSamples: boolean;
}
interface Counter extends Lane { label: number; name: string; isSampled: boolean }
// Where a slice or a sample is. A sample's level is -1.
interface Cursor extends ThreadId { level: number; time: number }
interface View extends Period { first: ThreadId; last: ThreadId; columns: number }
