package com.datamesh.factcode.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.datamesh.factcode.adk.message.MessageJson;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Calls a running sample as one user. */
record Client(int port, String credentials) {

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  record Reply(int status, String contentType, String body) {
    String at(String pointer) {
      return json().at(pointer).asString();
    }

    List<String> outcomes() {
      return json().findValuesAsString("outcome");
    }

    JsonNode json() {
      return JsonMapper.shared().readTree(body);
    }

    String statusAndCode() {
      return status + " " + json().path("code").asString("");
    }
  }

  Reply ask(String id, String text) {
    return startAsking(id, text).join();
  }

  Reply ask(String id, String text, String key) {
    return startAsking(id, text, "Idempotency-Key", key).join();
  }

  Reply askSingleQuestion(String text) {
    return send("POST", "/api/questions", MessageJson.writeObject(Map.of("text", text))).join();
  }

  CompletableFuture<Reply> decide(String id, String approvalId, String decision) {
    return send(
        "POST", "/api/conversations/%s/approvals/%s/%s".formatted(id, approvalId, decision), "");
  }

  CompletableFuture<Reply> startAsking(String id, String text, String... headers) {
    return send(
        "POST",
        "/api/conversations/" + id + "/messages",
        MessageJson.writeObject(Map.of("text", text)),
        headers);
  }

  Reply read(String id) {
    return get("/api/conversations/" + id);
  }

  Reply cancel(String id) {
    return send("DELETE", "/api/conversations/" + id + "/invocation", "").join();
  }

  Reply get(String path) {
    return send("GET", path, "").join();
  }

  CompletableFuture<Reply> send(String method, String path, String body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://localhost:" + port + path))
            .timeout(Duration.ofSeconds(40))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .header("Content-Type", "application/json")
            .header(
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)));
    for (int i = 0; i < headers.length; i += 2) {
      request.setHeader(headers[i], headers[i + 1]);
    }
    return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
        .thenApply(response ->
            new Reply(
                response.statusCode(),
                response.headers().firstValue("Content-Type").orElse(""),
                response.body()));
  }
}
