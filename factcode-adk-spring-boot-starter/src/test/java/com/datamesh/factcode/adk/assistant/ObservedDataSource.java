package com.datamesh.factcode.adk.assistant;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Records statements and counts rows, and lets a test fail a statement or a commit. */
final class ObservedDataSource extends DelegatingDataSource {

  /** Gets the SQL before each statement, "commit" before a commit and "committed" after one. */
  interface Interceptor {
    void intercept(String event) throws SQLException;
  }

  final Queue<String> statements = new ConcurrentLinkedQueue<>();
  final AtomicInteger messageRowsRead = new AtomicInteger();
  volatile Interceptor interceptor = _ -> {};

  ObservedDataSource(DataSource target) {
    super(target);
  }

  @Override
  public Connection getConnection() throws SQLException {
    Connection connection = super.getConnection();
    return createProxy(
        Connection.class,
        (_, method, arguments) -> {
          // The lease monitor polls at any time, so its statements are left out.
          if (!Thread.currentThread().isVirtual()) {
            return invoke(connection, method, arguments);
          }
          if (method.getName().equals("prepareStatement")) {
            String sql = (String) arguments[0];
            statements.add(sql);
            interceptor.intercept(sql);
            PreparedStatement statement = (PreparedStatement) invoke(connection, method, arguments);
            return sql.contains("from factcode_message") ? countRows(statement) : statement;
          }
          if (method.getName().equals("commit")) {
            interceptor.intercept("commit");
            connection.commit();
            interceptor.intercept("committed");
            return null;
          }
          return invoke(connection, method, arguments);
        });
  }

  private PreparedStatement countRows(PreparedStatement statement) {
    return createProxy(
        PreparedStatement.class,
        (_, method, arguments) -> {
          Object result = invoke(statement, method, arguments);
          return result instanceof ResultSet rows ? countRows(rows) : result;
        });
  }

  private ResultSet countRows(ResultSet rows) {
    return createProxy(
        ResultSet.class,
        (_, method, arguments) -> {
          if (method.getName().equals("next")) {
            messageRowsRead.incrementAndGet();
          }
          return invoke(rows, method, arguments);
        });
  }

  private static <T> T createProxy(Class<T> type, InvocationHandler handler) {
    ClassLoader loader = ObservedDataSource.class.getClassLoader();
    return type.cast(Proxy.newProxyInstance(loader, new Class<?>[] {type}, handler));
  }

  private static Object invoke(Object target, Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
