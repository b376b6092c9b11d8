package com.datamesh.factcode.adk.docs.readme;

import com.google.adk.tools.Annotations.Schema;
import jakarta.validation.constraints.NotBlank;
import org.springframework.stereotype.Service;

@Service
public class Pumps {
  public record Status(String id, boolean running) {}

  @Schema(name = "get_status", description = "Reads the state of one pump")
  public Status status(@Schema(description = "Such as P-101") @NotBlank String id) {
    return new Status(id, true);
  }
}
