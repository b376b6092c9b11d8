package com.datamesh.factcode.sample.tools;

import com.google.adk.tools.Annotations.Schema;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Size;
import java.util.List;
import org.hibernate.validator.constraints.Range;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.stereotype.Service;

/** An ordinary service. Each method with {@code @Schema} is also a tool of the assistant. */
@Service
@PreAuthorize("hasRole('VIEWER')")
public class PlantService {
  private static final String ID = "Such as P-101";

  public record Alarms(List<Plant.Alarm> alarms) {}

  public record Status(Plant.Equipment equipment) {}

  public record WorkOrder(String workOrderId, String equipmentId) {}

  private final Plant plant;
  private final PlantRecords records;

  PlantService(Plant plant, PlantRecords records) {
    this.plant = plant;
    this.records = records;
  }

  @Schema(name = "list_alarms", description = "Lists the active alarms.")
  public Alarms alarms() {
    return new Alarms(plant.alarms());
  }

  @Schema(
      name = "get_equipment_status",
      description = "Gives the state and latest reading of one piece of equipment.")
  public Status status(@Schema(description = ID) @NotBlank String equipmentId) {
    Plant.Equipment found = plant.find(equipmentId);
    return new Status(records.isStopped(found.id()) ? found.stopped() : found);
  }

  @PreAuthorize("hasRole('ENGINEER')")
  @Schema(
      name = "create_work_order",
      description = "Creates a work order for one piece of equipment.")
  public WorkOrder createWorkOrder(
      @Schema(description = ID) @NotBlank String equipmentId,
      @Schema(description = "The work to do") @NotBlank @Size(max = 500) String summary,
      @Schema(description = "From 1 (urgent) to 3 (routine)") @Range(min = 1, max = 3)
          int priority) {
    String id = plant.find(equipmentId).id();
    return new WorkOrder(
        "WO-" + records.createWorkOrder(Caller.current(), id, summary, priority), id);
  }

  @PreAuthorize("hasRole('ENGINEER')")
  @Schema(
      name = "stop_equipment",
      description =
          "Stops one piece of equipment. The user is asked to approve the call before it runs.")
  public Status stop(@Schema(description = ID) @NotBlank String equipmentId) {
    Plant.Equipment found = plant.find(equipmentId);
    records.stop(Caller.current(), found.id());
    return new Status(found.stopped());
  }
}
