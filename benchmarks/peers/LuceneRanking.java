// Usage: LuceneRanking LANGUAGE DOCUMENTS TOPICS
// Prints a TREC run by BM25 with the language's analyzer. Both files have an id, a tab and a text on each line.

import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.zip.GZIPInputStream;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.QueryBuilder;

public class LuceneRanking {
    static final Map<String, String> ANALYZERS = Map.ofEntries(
        Map.entry("ar", "ar.Arabic"), Map.entry("de", "de.German"), Map.entry("el", "el.Greek"),
        Map.entry("en", "en.English"), Map.entry("es", "es.Spanish"), Map.entry("hi", "hi.Hindi"),
        Map.entry("ro", "ro.Romanian"), Map.entry("ru", "ru.Russian"), Map.entry("th", "th.Thai"),
        Map.entry("tr", "tr.Turkish"), Map.entry("zh", "cjk.CJK"));

    static List<String[]> readRows(String path) throws IOException {
        try (InputStream file = new FileInputStream(path)) {
            byte[] bytes = (path.endsWith(".gz") ? new GZIPInputStream(file) : file).readAllBytes();
            return new String(bytes, StandardCharsets.UTF_8).lines().map(line -> line.split("\t", 2)).toList();
        }
    }

    public static void main(String[] arguments) throws Exception {
        String name = "org.apache.lucene.analysis." + ANALYZERS.getOrDefault(arguments[0], "standard.Standard");
        Analyzer analyzer = (Analyzer) Class.forName(name + "Analyzer").getConstructor().newInstance();
        List<String[]> documents = readRows(arguments[1]);
        var directory = new ByteBuffersDirectory();
        try (var writer = new IndexWriter(directory, new IndexWriterConfig(analyzer))) {
            for (String[] row : documents)
                writer.addDocument(List.of(new StoredField("id", row[0]), new TextField("text", row[1], Field.Store.NO)));
        }
        var searcher = new IndexSearcher(DirectoryReader.open(directory));
        var run = new StringBuilder();
        for (String[] topic : readRows(arguments[2])) {
            Query query = new QueryBuilder(analyzer).createBooleanQuery("text", topic[1]);
            if (query == null) continue;
            int place = 0;
            for (ScoreDoc hit : searcher.search(query, 1000).scoreDocs) {
                String docno = searcher.doc(hit.doc).get("id");
                run.append(topic[0] + " Q0 " + docno + " " + ++place + " " + hit.score + " lucene\n");
            }
        }
        System.out.print(run);
    }
}
