package com.datamesh.factcode.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.management.OperatingSystemMXBean;
import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/**
 * Prints the cost of a whole stored turn with one tool call. The argument is the JDBC URL of a
 * PostgreSQL server on this machine that has loaded {@code pg_stat_statements}. The tables are in a
 * temporary schema.
 */
public final class StoredTurnCost {

  private static final int CALLERS = 32;
  private static final int SAMPLE_TURNS = 1280;
  private static final int TURNS_TO_FILL_HISTORY = 50;
  private static final int MESSAGES_PER_TURN = 4;

  private final URI gateway;
  private final JdbcTemplate jdbc;
  private final Map<StoredChat, UnaryOperator<String>> chats = new EnumMap<>(StoredChat.class);

  /** Totals since the start, of which only differences are used. */
  private record Counters(
      long jvmNanos, long databaseNanos, long statements, long rows, long requestBytes) {}

  private StoredTurnCost(URI gateway, DataSource dataSource) {
    this.gateway = gateway;
    jdbc = new JdbcTemplate(dataSource);
    for (StoredChat side : StoredChat.values()) {
      new ResourceDatabasePopulator(new ClassPathResource(side.schemaScript)).execute(dataSource);
      chats.put(side, side.connect(dataSource, gateway));
    }
  }

  public static void main(String[] args) throws Exception {
    if (args.length != 1) {
      throw new IllegalArgumentException("benchmark.args must be one JDBC URL.");
    }
    Process gateway =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                TurnGateway.class.getName())
            .start();
    try {
      String port = gateway.inputReader(UTF_8).readLine();
      measureInTemporarySchema(args[0], URI.create("http://127.0.0.1:" + port));
    } finally {
      gateway.destroy();
    }
    System.exit(0);
  }

  private static void measureInTemporarySchema(String jdbcUrl, URI gateway) throws Exception {
    String schema = "factcode_benchmark_" + ProcessHandle.current().pid();
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(jdbcUrl);
      pool.setSchema(schema);
      pool.setMaximumPoolSize(10);
      JdbcTemplate jdbc = new JdbcTemplate(pool);
      jdbc.execute("create schema " + schema);
      try {
        jdbc.execute("create extension pg_stat_statements schema " + schema);
        new StoredTurnCost(gateway, pool).measureAll();
      } finally {
        jdbc.execute("drop schema " + schema + " cascade");
      }
    }
  }

  private void measureAll() throws Exception {
    Map<String, List<Supplier<String>>> cases = new LinkedHashMap<>();
    for (StoredChat side : StoredChat.values()) {
      Supplier<String> withHistory = createRotation(side, "history");
      runTurns(CALLERS * TURNS_TO_FILL_HISTORY, CALLERS, withHistory);
      cases.put(side + " no history", List.of(() -> runFirstTurn(side)));
      cases.put(side + " 100 KiB", List.of(withHistory));
    }
    CpuMeter.printCosts(cases);
    for (Map.Entry<String, List<Supplier<String>>> entry : cases.entrySet()) {
      printSample(entry.getKey(), entry.getValue().getFirst());
    }
    for (int messageCount : List.of(1000, 10_000, 1000, 10_000)) {
      measureLongConversations(messageCount);
    }
    long startNanos = System.nanoTime();
    runTurns(1000, 1000, () -> runFirstTurn(StoredChat.ASSISTANT));
    long millis = Duration.ofNanos(System.nanoTime() - startNanos).toMillis();
    System.out.printf("ASSISTANT 1,000 conversations at once: %d ms%n", millis);
  }

  private String runFirstTurn(StoredChat side) {
    return requireNonNull(chats.get(side)).apply(UUID.randomUUID().toString());
  }

  /** Copies a stored turn until each conversation has {@code messageCount} messages. */
  private void measureLongConversations(int messageCount) throws Exception {
    String prefix = UUID.randomUUID().toString();
    Supplier<String> turn = createRotation(StoredChat.ASSISTANT, prefix);
    runTurns(CALLERS, CALLERS, turn);
    int turnCount = messageCount / MESSAGES_PER_TURN;
    String source =
        " join factcode_conversation using (conversation_key), generate_series(2, ?) n"
            + " where conversation_id like ?";
    jdbc.update(
        "insert into factcode_turn"
            + " (conversation_key, turn_number, started_at, model_provider, model_id, outcome)"
            + " select conversation_key, n, started_at, model_provider, model_id, outcome"
            + " from factcode_turn"
            + source,
        turnCount,
        prefix + "%");
    jdbc.update(
        "insert into factcode_message select conversation_key, n, message_index, body"
            + " from factcode_message"
            + source,
        turnCount,
        prefix + "%");
    jdbc.update(
        "update factcode_conversation set turn_count = ? where conversation_id like ?",
        turnCount,
        prefix + "%");
    printSample("ASSISTANT " + messageCount + " messages", turn);
  }

  /** Returns a turn in the next conversation that no other caller is using. */
  private Supplier<String> createRotation(StoredChat side, String prefix) {
    UnaryOperator<String> chat = requireNonNull(chats.get(side));
    BlockingQueue<String> idleIds = new LinkedBlockingQueue<>();
    IntStream.range(0, CALLERS).forEach(index -> idleIds.add(prefix + index));
    return () -> {
      String id = idleIds.remove();
      String answer = chat.apply(id);
      idleIds.add(id);
      return answer;
    };
  }

  private void printSample(String label, Supplier<String> turn) throws Exception {
    Counters before = readCounters();
    runTurns(SAMPLE_TURNS, CALLERS, turn);
    Counters after = readCounters();
    double turns = SAMPLE_TURNS;
    System.out.printf(
        "%-24s sample: JVM %.0f us, PostgreSQL %.0f us, %.1f statements, %.0f rows,"
            + " %.0f KiB in each request%n",
        label,
        (after.jvmNanos - before.jvmNanos) / turns / 1000,
        (after.databaseNanos - before.databaseNanos) / turns / 1000,
        (after.statements - before.statements) / turns,
        (after.rows - before.rows) / turns,
        (after.requestBytes - before.requestBytes) / turns / 2 / 1024);
  }

  private static void runTurns(int turnCount, int callerCount, Supplier<String> turn)
      throws InterruptedException, ExecutionException {
    Callable<Boolean> caller =
        () ->
            Stream.generate(turn).limit(turnCount / callerCount).allMatch(TurnGateway.TEXT::equals);
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      for (Future<Boolean> answered : threads.invokeAll(Collections.nCopies(callerCount, caller))) {
        if (!answered.get()) {
          throw new IllegalStateException("A turn did not return the gateway's answer.");
        }
      }
    }
  }

  private Counters readCounters() throws IOException {
    long databaseNanos = 0;
    for (long pid : jdbc.query("select pid from pg_stat_activity", (row, _) -> row.getLong(1))) {
      databaseNanos +=
          ProcessHandle.of(pid)
              .flatMap(process -> process.info().totalCpuDuration())
              .orElse(Duration.ZERO)
              .toNanos();
    }
    try (InputStream requestBytes = gateway.resolve("/bytes").toURL().openStream()) {
      return new Counters(
          ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime(),
          databaseNanos,
          sumStatistic("calls"),
          sumStatistic("rows"),
          Long.parseLong(new String(requestBytes.readAllBytes(), UTF_8)));
    }
  }

  /** Leaves out begin and commit, and the benchmark's own queries. */
  private long sumStatistic(String column) {
    String sql =
        "select coalesce(sum(%s), 0) from pg_stat_statements where query ~* 'factcode_|spring_ai_'"
            .formatted(column);
    return requireNonNull(jdbc.queryForObject(sql, Long.class));
  }
}
