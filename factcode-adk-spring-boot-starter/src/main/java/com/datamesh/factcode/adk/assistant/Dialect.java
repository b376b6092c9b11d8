package com.datamesh.factcode.adk.assistant;

import java.util.Locale;

/** What differs between the databases: the schema script, and the expression for the time. */
enum Dialect {
  POSTGRESQL("cast(extract(epoch from clock_timestamp()) * 1000 as bigint)"),
  MYSQL("(timestampdiff(microsecond, '1970-01-01', utc_timestamp(3)) div 1000)"),
  H2("cast(extract(epoch from current_timestamp) * 1000 as bigint)");

  /** Epoch milliseconds by the database's clock, which all instances share. */
  final String currentTimeSql;

  Dialect(String currentTimeSql) {
    this.currentTimeSql = currentTimeSql;
  }

  static Dialect fromProductName(String productName) {
    return switch (productName) {
      case "PostgreSQL" -> POSTGRESQL;
      case "MariaDB", "MySQL" -> MYSQL;
      case "H2" -> H2;
      default ->
          throw new IllegalStateException(
              "FactCodeAssistant supports PostgreSQL, MariaDB, MySQL and H2, but the DataSource is "
                  + productName
                  + ". Use FactCodeLlmFactory and FactCodeRunner with a store of your own.");
    };
  }

  String getScriptPath() {
    return "com/datamesh/factcode/adk/assistant/schema-" + name().toLowerCase(Locale.ROOT) + ".sql";
  }
}
