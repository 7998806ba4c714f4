// What the pages use of the answers that assets/openapi.json describes.

type Child = Node | string | null | undefined | false | Child[];
/**
 * Makes the content of a page. The signal fires when the user leaves it. Content that takes elements over from
 * the old page is a function, which is called as that goes.
 */
type Page = (params: URLSearchParams, signal: AbortSignal) =>
  Promise<{ title: string; content: Child | (() => Child) }>;
/** Where the reader is: on the screen, in the text, among its hits and among the pictures. */
interface Place { scroll?: number; focus?: string | null; page?: number; hit?: number; picture?: number }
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
  hits: (Summary & { snippet: string[]; tags: string[] })[];
}

interface Bar { first: string; last: string; count: number; stray: boolean }
interface Timeline { unit: string; undated: number; bars: Bar[] }
interface Listing<Value> { distinct: number; values: Value[] }
interface Counted { value: string; count: number; at_least?: boolean; label?: string }
type FacetName = "custodian" | "type" | "status" | "correspondent" | "tag";
type Facets = Record<FacetName, Listing<Counted>> & {
  folders: (Listing<Counted & { has_folders: boolean }> & { folder: string })[];
  fields: Record<string, Listing<Counted> | null>;
  timeline: Timeline;
};

interface Label { text: string; state: string; by: string; time: string }
interface Labels { tags: Label[]; notes: Label[] }
interface SavedSearch { title: string; parameters: string; by: string; time: string }

interface Item {
  id: string;
  source: string;
  family: string;
  kind: string;
  folder: string;
  has_pages: boolean;
  status: string;
  reason: string | null;
  md5: string | null;
  sha1: string | null;
  sha256: string | null;
  meta: Record<string, string | string[]>;
  lineage: Summary[];
}

interface Passage { field: string; within: string[]; pieces: string[] }
interface TextPage { page: number; pages: number; passages: Passage[] }
interface TextHits { total: number; pages: { page: number; hits: number }[] }
interface Relatives { total: number; start: number; items: (Summary & { depth: number; similarity?: number })[] }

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

interface Status {
  name: string;
  runner: string | null;
  may_review: boolean;
  warnings: string[];
  generation?: number;
  items?: number;
  job?: Progress;
}

interface Sources {
  path: string;
  total: number;
  entries: { name: string; is_folder: boolean }[];
  custodians: string[];
}

interface JobResult {
  files_read: number;
  files_unchanged: number;
  files_unreadable: number;
  items: number;
  statuses: Record<string, number>;
}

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
  result?: JobResult;
}
