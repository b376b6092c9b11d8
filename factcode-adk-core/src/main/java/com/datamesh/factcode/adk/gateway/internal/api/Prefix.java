package com.datamesh.factcode.adk.gateway.internal.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.datamesh.factcode.adk.CancellationSignal;
import com.datamesh.factcode.adk.internal.invocation.Signal;
import com.datamesh.factcode.adk.message.Context;
import com.google.common.primitives.Bytes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The start of a request, already written: the system prompt, the tools and the earlier turns. It
 * is most of the bytes, and it is the same for each model call of an invocation.
 */
final class Prefix {

  /** Each part of a body costs a system call, so a short prefix is cheaper to copy. */
  private static final int MAX_COPIED_BYTES = 32 * 1024;

  private record Source(HistoryWriter writer, Context earlierTurns, @Nullable Object cacheMark) {}

  private final Source source;
  private final Set<String> usedIds = new HashSet<>();
  private final byte[] json;
  private final boolean hasMessages;
  private final long checksum;

  private Prefix(Source source) {
    this.source = source;
    RequestJson out = new RequestJson(false);
    source.writer().api().writeHead(out, source.earlierTurns(), source.cacheMark());
    source.writer().writeEarlierTurns(out, source.earlierTurns().messages(), usedIds);
    hasMessages = out.hasMessages();
    json = out.toBytes();
    checksum = checksumOf(json);
  }

  static Prefix of(
      HistoryWriter writer,
      Context earlierTurns,
      @Nullable Object cacheMark,
      CancellationSignal invocation) {
    Source source = new Source(writer, earlierTurns, cacheMark);
    AtomicReference<@Nullable Object> cache =
        invocation instanceof Signal signal ? signal.getTransportCache() : new AtomicReference<>();
    if (cache.get() instanceof Prefix latest && latest.source.equals(source)) {
      return latest;
    }
    Prefix prefix = new Prefix(source);
    cache.set(prefix);
    return prefix;
  }

  boolean hasMessages() {
    return hasMessages;
  }

  /** Returns a mutable copy of the calls' ids. */
  Set<String> usedIds() {
    return new HashSet<>(usedIds);
  }

  /** The mark at the end of a request moves with each model call, so the checksum leaves it out. */
  String checksumWith(String question) {
    return Long.toHexString(checksum << Integer.SIZE | checksumOf(question.getBytes(UTF_8)));
  }

  /** Returns the parts of a whole request's body. */
  List<byte[]> followedBy(byte[] rest) {
    return json.length <= MAX_COPIED_BYTES
        ? List.of(Bytes.concat(json, rest))
        : List.of(json, rest);
  }

  private static long checksumOf(byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return crc.getValue();
  }
}
