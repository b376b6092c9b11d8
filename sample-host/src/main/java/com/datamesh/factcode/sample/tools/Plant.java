package com.datamesh.factcode.sample.tools;

import java.util.List;

/** The plant's live data, all made up. */
public record Plant(List<Equipment> equipment, List<Alarm> alarms) {

  public record Equipment(String id, String name, String state, String reading) {
    Equipment stopped() {
      return new Equipment(id, name, "stopped", "no reading");
    }
  }

  public record Alarm(String equipmentId, String severity, String message) {}

  @SuppressWarnings("serial")
  static final class UnknownEquipmentException extends RuntimeException {}

  static Plant example() {
    return new Plant(
        List.of(
            new Equipment("P-101", "Feed pump", "running", "vibration 7.4 mm/s"),
            new Equipment("CH-2", "Chiller", "running", "supply water 9.5 °C"),
            new Equipment("AHU-3", "Air handler", "stopped", "filter pressure 0 Pa")),
        List.of(
            new Alarm("P-101", "high", "Bearing vibration above 7.1 mm/s"),
            new Alarm("CH-2", "low", "Supply water warmer than 8 °C")));
  }

  Equipment find(String id) {
    return equipment.stream()
        .filter(each -> each.id().equalsIgnoreCase(id))
        .findFirst()
        .orElseThrow(UnknownEquipmentException::new);
  }
}
