package agents

import "strings"

// wires maps each model API's route to the stream that makes a call or, with none, says "done".
var wires = map[string]func(id string, call *Call) []any{
	"/v1/messages": func(id string, call *Call) []any {
		block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "done"}, "end_turn"
		if call != nil {
			block = object{"type": "tool_use", "id": "toolu_" + id, "name": call.Name, "input": object{}}
			delta, stop = object{"type": "input_json_delta", "partial_json": encode(call.Args)}, "tool_use"
		}
		return []any{
			object{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "mock",
				"content": []any{}, "usage": object{"input_tokens": 10, "output_tokens": 1}}},
			object{"type": "content_block_start", "index": 0, "content_block": block},
			object{"type": "content_block_delta", "index": 0, "delta": delta},
			object{"type": "content_block_stop", "index": 0},
			object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": 1}},
			object{"type": "message_stop"},
		}
	},
	"/v1/responses": func(id string, call *Call) []any {
		item := object{"type": "message", "role": "assistant", "id": "m" + id, "content": []any{object{"type": "output_text", "text": "done"}}}
		if call != nil {
			item = object{"type": "function_call", "call_id": "call_" + id, "name": call.Name, "arguments": encode(call.Args)}
			if namespace, name, ok := strings.Cut(call.Name, "."); ok {
				item["namespace"], item["name"] = namespace, name
			}
			if text, freeForm := call.Args.(string); freeForm {
				item = object{"type": "custom_tool_call", "call_id": "call_" + id, "name": call.Name, "input": text}
			}
		}
		return []any{
			object{"type": "response.created", "response": object{"id": "resp_" + id}},
			object{"type": "response.output_item.done", "output_index": 0, "item": item},
			object{"type": "response.completed", "response": object{"id": "resp_" + id}},
		}
	},
	":streamGenerateContent": func(_ string, call *Call) []any {
		part := object{"text": "done"}
		if call != nil {
			part = object{"functionCall": object{"name": call.Name, "args": call.Args}}
		}
		return []any{object{"candidates": []any{object{"content": object{"role": "model", "parts": []any{part}}, "finishReason": "STOP"}}}}
	},
	"/v1/chat/completions": func(id string, call *Call) []any {
		delta, stop := object{"role": "assistant", "content": "done"}, "stop"
		if call != nil {
			function := object{"name": call.Name, "arguments": encode(call.Args)}
			delta = object{"role": "assistant", "tool_calls": []any{object{"index": 0, "id": "call_" + id, "type": "function", "function": function}}}
			stop = "tool_calls"
		}
		chunk := func(delta object, finish any) object {
			return object{"id": "c" + id, "object": "chat.completion.chunk", "created": 1, "model": "mock",
				"choices": []any{object{"index": 0, "finish_reason": finish, "delta": delta}}}
		}
		return []any{chunk(delta, nil), chunk(object{}, stop), "[DONE]"}
	},
}
