package com.datamesh.factcode.sample.tools;

import com.google.adk.tools.Annotations.Schema;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.stereotype.Component;

/**
 * A dry run for each tool that needs approval. It fails where the tool would, and changes nothing.
 * The model is not offered these methods.
 */
@Component
class DryRuns {
  private final Plant plant;

  DryRuns(Plant plant) {
    this.plant = plant;
  }

  @PreAuthorize("hasRole('ENGINEER')")
  @Schema(name = "stop_equipment")
  public Plant.Equipment stop(String equipmentId) {
    return plant.find(equipmentId);
  }
}
