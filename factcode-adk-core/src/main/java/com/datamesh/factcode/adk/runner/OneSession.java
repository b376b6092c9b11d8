package com.datamesh.factcode.adk.runner;

import com.google.adk.events.Event;
import com.google.adk.events.EventActions;
import com.google.adk.sessions.BaseSessionService;
import com.google.adk.sessions.GetSessionConfig;
import com.google.adk.sessions.ListEventsResponse;
import com.google.adk.sessions.ListSessionsResponse;
import com.google.adk.sessions.Session;
import com.google.genai.types.Content;
import io.reactivex.rxjava3.core.Completable;
import io.reactivex.rxjava3.core.Maybe;
import io.reactivex.rxjava3.core.Single;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/** The session service of one invocation: one seeded session, which it never copies. */
final class OneSession implements BaseSessionService {

  /** The app's name, the user's id and the session's id. */
  static final String NAME = "factcode";

  private final Session session;

  OneSession(List<Content> history) {
    List<Event> events = new ArrayList<>(history.size());
    EventActions none = new EventActions();
    for (Content content : history) {
      // ADK rewrites events of any other author as "For context:" text.
      events.add(
          Event.builder()
              .id(Integer.toString(events.size()))
              .author("user")
              .content(content)
              .actions(none)
              .timestamp(0)
              .build());
    }
    session = Session.builder(NAME).appName(NAME).userId(NAME).events(events).build();
  }

  @Override
  public Maybe<Session> getSession(
      String appName, String userId, String sessionId, Optional<GetSessionConfig> config) {
    return Maybe.just(session);
  }

  @Override
  public Single<ListSessionsResponse> listSessions(String appName, String userId) {
    return Single.just(ListSessionsResponse.builder().sessions(List.of(session)).build());
  }

  @Override
  public Single<ListEventsResponse> listEvents(String appName, String userId, String sessionId) {
    return Single.just(ListEventsResponse.builder().events(session.events()).build());
  }

  @Override
  @SuppressWarnings("deprecation") // The method is deprecated, but it must be implemented.
  public Single<Session> createSession(
      String appName,
      String userId,
      @Nullable ConcurrentMap<String, Object> state,
      @Nullable String sessionId) {
    return Single.error(new UnsupportedOperationException("An invocation has one session"));
  }

  @Override
  public Completable deleteSession(String appName, String userId, String sessionId) {
    return Completable.error(new UnsupportedOperationException("An invocation has one session"));
  }
}
