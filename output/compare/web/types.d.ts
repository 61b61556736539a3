// The page's data: the keys of `compare --json`, and a few more. Times are seconds.

interface ChangeData { text: string; kind: string; site: string; before: number; after: number; waiting: number }
interface DifferenceData { before: number; after: number; percent: number; within_noise: boolean; changes: ChangeData[] }
interface HistoryStep extends DifferenceData { from: string; to: string }
interface SizeData {
  ranks: number;
  threads: number;
  seconds: number;
  speedup: number;
  efficiency: Record<string, number | null>;
}
interface ScalingData { kind: string; sizes: SizeData[]; losses: ChangeData[] }
interface EfficiencyRow { key: string; label: string; depth: number }
interface ComparedRun {
  folder: string;
  program: string;
  ranks: number;
  threads: number;
  seconds: number;
  efficiency: Record<string, number | null>;
}
interface ComparedFrame { caller: number; name: string; site: string; before: number; after: number }
interface ComparedFlame extends FlameNode { before: number; after: number; children: ComparedFlame[] }
interface ComparisonData extends DifferenceData {
  verdict: string[];
  warnings: string[];
  notes: string[];
  runs: ComparedRun[];
  gate: { result: string } | null;
  scaling: ScalingData | null;
  rows: EfficiencyRow[];
  history: HistoryStep[];
  flames: ComparedFrame[];
}
interface PlotLine { name: string; colour: string; values: (number | null)[]; isDashed?: boolean }
