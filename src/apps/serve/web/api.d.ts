// What the pages use of the answers that assets/openapi.json describes.

type Child = Node | string | null | undefined | false | Child[];
/** Makes the content of a page. The signal fires when the user leaves it. */
type Page = (params: URLSearchParams, signal: AbortSignal) => Promise<{ title: string; content: Child }>;
type Changes = Record<string, string | number | string[] | null>;

interface Summary {
  id: string;
  name: string;
  path: string;
  kind: string;
  type: string;
  size: number;
  status: string;
  custodian: string | null;
  children: number;
  title: string | null;
  by: string | null;
  date: string | null;
  thumbnails: number;
}

interface Results {
  total: number;
  folded: number;
  warnings: string[];
  hits: (Summary & { snippet: string[] })[];
}

interface Bar { first: string; last: string; count: number; stray: boolean }
interface Timeline { unit: string; undated: number; bars: Bar[] }
interface Listing<Value> { distinct: number; values: Value[] }
interface Counted { value: string; count: number; at_least?: boolean }
type FacetName = "custodian" | "type" | "status" | "correspondent";
type Facets = Record<FacetName, Listing<Counted>> & { timeline: Timeline };

interface Item {
  id: string;
  source: string;
  family: string;
  status: string;
  reason: string | null;
  md5: string | null;
  sha1: string | null;
  sha256: string | null;
  meta: Record<string, string | string[]>;
  lineage: Summary[];
}

interface Passage { field: string; pieces: string[] }
interface TextPage { page: number; pages: number; passages: Passage[] }
interface TextHits { total: number; pages: { page: number; hits: number }[] }
interface Relatives { total: number; items: (Summary & { depth: number; similarity?: number })[] }

interface AddressRecord {
  id: string;
  path: string;
  custodian: string | null;
  address: string;
  number: number;
  record: string[];
}

interface Total { value: string; items: number; bytes: number; in_trouble: number }
interface Problem { status: string; reason: string; items: number; examples: { id: string; path: string }[] }

interface Overview {
  name: string;
  made: string;
  files: number;
  file_bytes: number;
  items: number;
  in_trouble: number;
  kinds: Listing<Total>;
  types: Listing<Total>;
  custodians: Listing<Total>;
  statuses: Listing<Total>;
  timeline: Timeline;
  domains: { occurrences: number; values: Counted[] };
  trouble: Listing<Problem>;
  warnings: string[];
}

interface Rank { rank: number; node: string; busy: number; activity: string; source: string | null }

interface Progress {
  state: string;
  phase: string;
  error: string | null;
  started: string;
  updated: string;
  files_done?: number;
  files_known?: number;
  items_done?: number;
  bytes_done?: number;
  bytes_known?: number;
  bytes_per_second?: number;
  seconds_left?: number;
  ranks: Rank[];
}

interface Status { name: string; runner: string | null; generation?: number; items?: number; job?: Progress }

interface Job {
  key: string;
  kind: string;
  state: string;
  cancelling: boolean;
  paths: string[];
  custodian: string | null;
  query: string | null;
  submitted: string;
  slurm_job: string | null;
  nodes: string[];
  error: string | null;
  log: string;
  progress?: Progress;
}
