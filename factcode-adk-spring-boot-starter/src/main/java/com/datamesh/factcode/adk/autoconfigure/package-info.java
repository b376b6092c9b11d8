/**
 * Spring Boot auto-configuration. Hosts use {@code FactCodeLlmFactory}, {@code ToolboxFactory},
 * {@code ToolError} and {@code SpringAiTools}.
 */
@NullMarked
package com.datamesh.factcode.adk.autoconfigure;

import org.jspecify.annotations.NullMarked;
