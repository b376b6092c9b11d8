package com.datamesh.factcode.compatibility

import com.datamesh.factcode.adk.CompletionTransport
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory
import com.datamesh.factcode.adk.autoconfigure.SpringAiTools
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory
import com.datamesh.factcode.adk.message.Context
import com.datamesh.factcode.adk.message.MessageJson
import com.datamesh.factcode.adk.message.Model
import com.datamesh.factcode.adk.message.ToolCall
import com.datamesh.factcode.adk.message.UserMessage
import com.datamesh.factcode.adk.runner.FactCodeRunner
import com.datamesh.factcode.adk.runner.Toolbox
import com.datamesh.factcode.adk.testing.ScriptedTransport
import org.springframework.ai.support.ToolCallbacks
import org.springframework.ai.tool.annotation.Tool
import org.springframework.boot.SpringApplication
import org.springframework.boot.autoconfigure.EnableAutoConfiguration
import org.springframework.context.annotation.Bean

data class Query(val text: String, val limit: Int = 10, val note: String? = null)

class Search {
  @Tool
  fun search(query: Query, price: Price, owner: String?, page: Int = 3) = "$query $price $owner $page"
}

/** Offers a method with Kotlin's defaults and nullable types, and with a Lombok value. */
@EnableAutoConfiguration
class KotlinHost {
  @Bean fun transport(): CompletionTransport = ScriptedTransport()

  companion object {
    @JvmStatic
    fun main(args: Array<String>) {
      SpringApplication.run(KotlinHost::class.java, *args).use { host ->
        val factory = host.getBean(FactCodeLlmFactory::class.java)
        val toolboxes =
            listOf(
                host.getBean(ToolboxFactory::class.java).create(Search()),
                SpringAiTools.toolbox(*ToolCallbacks.from(Search())))
        println(toolboxes.map { describeCall(factory, it) }.distinct().single())
      }
    }

    private fun describeCall(factory: FactCodeLlmFactory, tools: Toolbox): String {
      val arguments = """{"query":{"text":"a"},"price":{"cents":5,"currency":"EUR"}}"""
      val model =
          ScriptedTransport()
              .thenCalls(ToolCall.of("c", "search", MessageJson.readObject(arguments)))
              .thenText("Done.")
      val context = Context.builder().tools(tools.definitions()).message(UserMessage.of("Q")).build()
      val result =
          factory.create(Model("acme", "m"), context, factory.limits(), model).use {
            FactCodeRunner(tools).run(it)
          }
      val schema = MessageJson.writeObject(tools.definitions()[0].parameters())
      val required = Regex("\"required\":(\\[.*?])").findAll(schema).joinToString("") { it.groupValues[1] }
      return required + result.messages()[1].text()
    }
  }
}
