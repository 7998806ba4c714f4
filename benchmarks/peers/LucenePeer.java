import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.Version;

/** Lucene with positions, no stems, no stop words and nothing stored. Its commands are driver.cpp's. */
public final class LucenePeer {
    private static final String FIELD = "body";
    // Enough to write the text benchmark as one segment, so that no time goes to merging.
    private static final double BUFFER_MB = 256;

    public static void main(String[] arguments) throws IOException {
        switch (arguments.length == 0 ? "" : arguments[0]) {
            case "index" -> buildIndex(Path.of(arguments[1]), Path.of(arguments[2]));
            case "hits" -> printCount(Path.of(arguments[1]), new PhraseQuery(FIELD, arguments[2].split(" ")));
            case "documents" -> printCount(Path.of(arguments[1]), new MatchAllDocsQuery());
            case "version" -> System.out.println(Version.LATEST + " on Java " + Runtime.version());
            default -> {
                System.err.println("usage: index DATA INDEX | hits INDEX PHRASE | documents INDEX | version");
                System.exit(2);
            }
        }
    }

    private static void buildIndex(Path data, Path index) throws IOException {
        IndexWriterConfig config = new IndexWriterConfig(new StandardAnalyzer())
                .setRAMBufferSizeMB(BUFFER_MB)
                .setUseCompoundFile(false);
        try (IndexWriter writer = new IndexWriter(FSDirectory.open(index), config);
                Stream<Path> paths = Files.walk(data)) {
            for (Path file : paths.filter(Files::isRegularFile).sorted().toList()) {
                try (Reader text = new InputStreamReader(Files.newInputStream(file), UTF_8)) {
                    writer.addDocument(List.of(new TextField(FIELD, text)));
                }
            }
        }
    }

    private static void printCount(Path index, Query query) throws IOException {
        try (DirectoryReader reader = DirectoryReader.open(FSDirectory.open(index))) {
            System.out.println(new IndexSearcher(reader).count(query));
        }
    }
}
