package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.autoconfigure.FactCodeAdkAutoConfiguration;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Scope;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Registers the {@link FactCodeAssistant.Builder} if the application has a {@code DataSource}. No
 * table, thread or query exists until the host builds an assistant.
 */
@AutoConfiguration(
    after = FactCodeAdkAutoConfiguration.class,
    afterName = {
      "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration",
      "org.springframework.boot.jdbc.autoconfigure.JndiDataSourceAutoConfiguration"
    })
@ConditionalOnClass(JdbcTemplate.class)
@ConditionalOnBean(ToolboxFactory.class) // It is absent if factcode.adk.enabled is false.
@ConditionalOnSingleCandidate(DataSource.class)
@EnableConfigurationProperties(JdbcProperties.class)
public final class FactCodeAssistantAutoConfiguration {

  FactCodeAssistantAutoConfiguration() {}

  @Bean
  @DependsOnDatabaseInitialization
  ConversationStore factCodeConversationStore(DataSource dataSource, JdbcProperties properties) {
    return new ConversationStore(dataSource, properties);
  }

  @Bean
  @Scope(BeanDefinition.SCOPE_PROTOTYPE)
  FactCodeAssistant.Builder factCodeAssistantBuilder(
      FactCodeLlmFactory factory, ConversationStore store) {
    return new FactCodeAssistant.Builder(factory, store);
  }
}
