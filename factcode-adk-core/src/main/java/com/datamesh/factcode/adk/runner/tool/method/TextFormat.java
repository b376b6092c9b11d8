package com.datamesh.factcode.adk.runner.tool.method;

import static com.datamesh.factcode.adk.internal.schema.ValueKeywords.DATE_EXAMPLE;
import static com.datamesh.factcode.adk.internal.schema.ValueKeywords.DATE_TIME_EXAMPLE;
import static com.google.common.base.Preconditions.checkArgument;

import com.datamesh.factcode.adk.internal.schema.Reading;
import com.datamesh.factcode.adk.internal.schema.ScalarRule;
import java.net.URI;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Currency;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The standard text of a JDK type. The JDK's own parser checks it, because Jackson's parsers guess:
 * they read "2026" as an instant in 1970, and an empty string as null.
 *
 * @param format the name of the JSON Schema format that means exactly this type, if there is one
 */
record TextFormat(
    Class<?> type, Function<String, ?> parser, @Nullable String format, String example)
    implements ScalarRule {

  private static final List<TextFormat> ALL =
      List.of(
          new TextFormat(Instant.class, TextFormat::parseInstant, "date-time", DATE_TIME_EXAMPLE),
          new TextFormat(
              Date.class, text -> Date.from(parseInstant(text)), "date-time", DATE_TIME_EXAMPLE),
          new TextFormat(
              OffsetDateTime.class, OffsetDateTime::parse, "date-time", DATE_TIME_EXAMPLE),
          new TextFormat(ZonedDateTime.class, ZonedDateTime::parse, "date-time", DATE_TIME_EXAMPLE),
          new TextFormat(LocalDate.class, LocalDate::parse, "date", DATE_EXAMPLE),
          new TextFormat(LocalDateTime.class, LocalDateTime::parse, null, "2026-01-31T09:30:00"),
          new TextFormat(LocalTime.class, LocalTime::parse, null, "09:30:00"),
          new TextFormat(OffsetTime.class, OffsetTime::parse, null, "09:30:00Z"),
          new TextFormat(Year.class, Year::parse, null, "2026"),
          new TextFormat(YearMonth.class, YearMonth::parse, null, "2026-01"),
          new TextFormat(MonthDay.class, MonthDay::parse, null, "--01-31"),
          new TextFormat(Duration.class, Duration::parse, null, "PT1H30M"),
          new TextFormat(Period.class, Period::parse, null, "P1M15D"),
          new TextFormat(ZoneId.class, ZoneId::of, null, "Europe/Paris"),
          new TextFormat(Locale.class, Locale::of, null, "de_DE"),
          new TextFormat(Currency.class, Currency::getInstance, null, "EUR"),
          new TextFormat(URI.class, URI::create, null, "https://example.com/page"),
          new TextFormat(
              UUID.class, TextFormat::parseUuid, "uuid", "123e4567-e89b-12d3-a456-426614174000"));

  static Optional<TextFormat> find(Class<?> type) {
    return ALL.stream().filter(each -> each.type == type).findFirst();
  }

  Map<String, Object> toSchema() {
    return format == null
        ? Map.of("type", "string", "description", "Such as " + example)
        : Map.of("type", "string", "format", format);
  }

  @Override
  public Reading apply(Object text) {
    try {
      var _ = parser.apply(text.toString());
      return Reading.valid(text);
    } catch (DateTimeException | IllegalArgumentException _) {
      return Reading.invalid(text, "must be written like " + example);
    }
  }

  private static Instant parseInstant(String text) {
    return OffsetDateTime.parse(text).toInstant();
  }

  /** {@link UUID#fromString} pads a group that is too short, and so would give another id. */
  private static UUID parseUuid(String text) {
    UUID id = UUID.fromString(text);
    checkArgument(id.toString().equalsIgnoreCase(text), "Not a UUID");
    return id;
  }
}
