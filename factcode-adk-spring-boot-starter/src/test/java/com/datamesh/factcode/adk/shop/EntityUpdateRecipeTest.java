package com.datamesh.factcode.adk.shop;

import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.google.adk.tools.Annotations.Schema;
import jakarta.validation.constraints.Positive;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** The recipe for a tool that takes a record, and the fault that it avoids. */
class EntityUpdateRecipeTest {

  static class PurchaseTools {
    private final Purchase.Repository purchases;

    PurchaseTools(Purchase.Repository purchases) {
      this.purchases = purchases;
    }

    public record TotalChange(long purchaseId, @Positive int total) {}

    @Schema(name = "change_total", description = "Corrects the total of a purchase")
    @Transactional
    public void changeTotal(TotalChange change) {
      purchases.findById(change.purchaseId()).orElseThrow().total = change.total();
    }

    @Schema(name = "save_purchase")
    public void savePurchase(Purchase purchase) {
      purchases.save(purchase);
    }
  }

  @Test
  void recordKeepsAssociationThatEntityMergeErases() {
    try (var application = ShopApplication.start(PurchaseTools.class)) {
      Purchase.Repository purchases = application.getBean(Purchase.Repository.class);
      var transaction =
          new TransactionTemplate(application.getBean(PlatformTransactionManager.class));
      Toolbox tools =
          application
              .getBean(ToolboxFactory.class)
              .create(application.getBean(PurchaseTools.class));
      Runs runs = new Runs(application);
      for (long id : List.of(1L, 2L)) {
        Purchase purchase = Purchase.withId(id);
        purchase.notes.add("Gift");
        purchases.save(purchase);
      }

      assertThat(runs.resultOf(tools, "change_total", "{'change':{'purchaseId':1,'total':80}}"))
          .isEqualTo("{}");
      assertThat(runs.resultOf(tools, "save_purchase", "{'purchase':{'id':2,'total':80}}"))
          .isEqualTo("{}");

      transaction.executeWithoutResult(_ -> {
        assertThat(purchases.findAll())
            .extracting(purchase -> purchase.total)
            .containsExactly(80, 80);
        assertThat(purchases.findById(1L).orElseThrow().notes).containsExactly("Gift");
        assertThat(purchases.findById(2L).orElseThrow().notes).isEmpty();
      });
    }
  }
}
