import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.LowerCaseFilter;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.util.CharTokenizer;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TopScoreDocCollector;
import org.apache.lucene.store.FSDirectory;

/** Lucene on JSON records, with Windrow's words, positions and nothing stored. */
public final class LucenePassages {
    private static final String FIELD = "text";
    private static final double BUFFER_MB = 256;
    private static final long WARM_UP_NANOSECONDS = 20_000_000;

    public static void main(String[] arguments) throws IOException {
        switch (arguments.length == 0 ? "" : arguments[0]) {
            case "index" -> buildIndex(Path.of(arguments[1]), Path.of(arguments[2]));
            case "time" -> time(Path.of(arguments[1]), Path.of(arguments[2]), Integer.parseInt(arguments[3]));
            default -> {
                System.err.println("usage: index DATA INDEX | time INDEX QUERIES ROUNDS");
                System.exit(2);
            }
        }
    }

    private static final class Words extends Analyzer {
        @Override
        protected TokenStreamComponents createComponents(String field) {
            Tokenizer words = new CharTokenizer() {
                @Override
                protected boolean isTokenChar(int character) {
                    // Windrow too ends a word at a character of the East Asian scripts, which start here.
                    return character < 0x2E80 && Character.isLetterOrDigit(character);
                }
            };
            return new TokenStreamComponents(words, new LowerCaseFilter(words));
        }
    }

    private static void buildIndex(Path data, Path index) throws IOException {
        IndexWriterConfig config =
                new IndexWriterConfig(new Words()).setRAMBufferSizeMB(BUFFER_MB).setUseCompoundFile(false);
        TextField field = new TextField(FIELD, "", TextField.Store.NO);
        List<TextField> document = List.of(field);
        try (IndexWriter writer = new IndexWriter(FSDirectory.open(index), config);
                Stream<Path> paths = Files.list(data)) {
            for (Path file : paths.sorted().toList()) {
                try (JsonParser json = new JsonFactory().createParser(file.toFile())) {
                    for (JsonToken token; (token = json.nextToken()) != null; ) {
                        if (token != JsonToken.VALUE_STRING) continue;
                        field.setStringValue(json.getText());
                        writer.addDocument(document);
                    }
                }
            }
        }
    }

    /** A word, a "phrase", or words joined by AND or by OR. */
    private static Query parse(String line) {
        if (line.startsWith("\"")) return new PhraseQuery(FIELD, line.replace("\"", "").split(" "));
        BooleanQuery.Builder query = new BooleanQuery.Builder();
        for (String word : line.split(" (AND|OR) ")) {
            Query term = new TermQuery(new Term(FIELD, word));
            if (word.equals(line)) return term;
            query.add(term, line.contains(" OR ") ? Occur.SHOULD : Occur.MUST);
        }
        return query.build();
    }

    private static long search(IndexSearcher searcher, Query query) throws IOException {
        TopScoreDocCollector best = TopScoreDocCollector.create(10, Integer.MAX_VALUE);
        searcher.search(query, best);
        return best.topDocs().totalHits.value;
    }

    /** As tests/probes/search_timer.cpp does, after a longer warm-up for the JIT compiler. */
    private static void time(Path index, Path file, int rounds) throws IOException {
        List<Query> queries = Files.readAllLines(file).stream().map(LucenePassages::parse).toList();
        try (DirectoryReader reader = DirectoryReader.open(FSDirectory.open(index))) {
            IndexSearcher searcher = new IndexSearcher(reader);
            for (int round = 0; round < 2; ++round) {
                for (Query query : queries) {
                    for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP_NANOSECONDS; )
                        search(searcher, query);
                }
            }
            long[] totals = new long[queries.size()];
            long[][] times = new long[queries.size()][rounds];
            for (int round = 0; round < rounds; ++round) {
                for (int at = 0; at < queries.size(); ++at) {
                    long start = System.nanoTime();
                    totals[at] = search(searcher, queries.get(at));
                    times[at][round] = System.nanoTime() - start;
                }
            }
            for (int at = 0; at < queries.size(); ++at) {
                Arrays.sort(times[at]);
                System.out.println(totals[at] + " " + times[at][rounds / 2]);
            }
        }
    }
}
