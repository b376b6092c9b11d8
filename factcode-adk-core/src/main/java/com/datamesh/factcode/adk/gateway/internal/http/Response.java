package com.datamesh.factcode.adk.gateway.internal.http;

import java.net.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/**
 * A gateway's response.
 *
 * @param body the text, or null if it was too large or if the connection broke
 * @param brokenBy why the connection broke after the headers, if it did
 */
public record Response(
    int status, HttpHeaders headers, @Nullable String body, @Nullable Throwable brokenBy) {

  public boolean isSuccess() {
    return status / 100 == 2;
  }
}
