package configdetect

import (
	"errors"
	"fmt"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/handrail/handrail/configdetect/input"
)

// parseYAML returns the first document that has a value.
func parseYAML(content []byte) (root any, err error) {
	defer func() {
		if malformed, ok := errors.AsType[yaml.Error](err); ok && malformed.GetToken() != nil {
			err = fmt.Errorf("line %d: %s", malformed.GetToken().Position.Line, malformed.GetMessage())
		}
	}()
	tokens, err := tokenize(string(lf(content)))
	if err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, err
	}
	for _, document := range file.Docs {
		if document.Body == nil || document.Body.Type() == ast.DirectiveType {
			continue
		}
		size := &expansion{anchors: map[string]ast.Node{}}
		if ast.Walk(level{size, 0}, document.Body); size.err != nil {
			return nil, size.err
		}
		if err := yaml.NodeToValue(document.Body, &root, yaml.AllowDuplicateMapKey()); err != nil || root != nil {
			return root, err
		}
	}
	return nil, nil
}

// tokenize reads ever longer beginnings of source, since the lexer cannot be
// stopped and takes seconds over megabytes of brackets.
func tokenize(source string) (token.Tokens, error) {
	for size := 64 << 10; ; size *= 2 {
		tokens := lexer.Tokenize(source[:min(size, len(source))])
		if err := checkTokens(tokens); err != nil || size >= len(source) {
			return tokens, err
		}
	}
}

// checkTokens spares the parser what is far past the limits. It may count a
// level twice, as in "{a:", so the exact measure is left to [level].
func checkTokens(tokens token.Tokens) error {
	const bracket = -1
	var open []int // the column of each open entry, or bracket
	closeFrom := func(column int) {
		for len(open) > 0 && open[len(open)-1] >= column {
			open = open[:len(open)-1]
		}
	}
	keys := 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			open = append(open, bracket)
		case token.SequenceEndType, token.MappingEndType:
			closeFrom(0)
			open = open[:max(0, len(open)-1)]
		case token.CollectEntryType:
			closeFrom(0)
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
			column := t.Position.Column
			if t.Type == token.MappingValueType && t.Prev != nil {
				column = t.Prev.Position.Column
			}
			if t.Type != token.SequenceEntryType {
				keys++
			}
			closeFrom(column)
			open = append(open, column)
		}
		if len(open) > 2*input.MaxDepth {
			return fmt.Errorf("line %d: %w", t.Position.Line, input.ErrTooDeep)
		}
	}
	if keys > input.MaxKeys {
		return input.ErrTooManyKeys
	}
	if len(tokens) > input.MaxParts {
		return input.ErrTooMany
	}
	return nil
}

// expansion is the size of a document with its aliases written out.
type expansion struct {
	anchors map[string]ast.Node
	parts   int
	err     error
}

// level visits the nodes at one depth.
type level struct {
	*expansion
	depth int
}

func (l level) Visit(node ast.Node) ast.Visitor {
	if l.err != nil || node == nil {
		return nil
	}
	if l.parts++; l.parts > input.MaxParts {
		l.err = input.ErrTooMany
		return nil
	}
	switch node := node.(type) {
	case *ast.AnchorNode:
		l.anchors[node.Name.GetToken().Value] = node.Value
	case *ast.AliasNode:
		ast.Walk(l, l.anchors[node.Value.GetToken().Value])
	case *ast.MappingNode, *ast.SequenceNode:
		if l.depth++; l.depth > input.MaxDepth {
			l.err = fmt.Errorf("line %d: %w", node.GetToken().Position.Line, input.ErrTooDeep)
		}
	}
	return l
}
