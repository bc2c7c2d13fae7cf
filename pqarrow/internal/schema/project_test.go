package schema

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
)

func shop() *Tree {
	point := arrow.StructOf(fieldOf("x", int8s), fieldOf("y", int8s))
	return treeOf(
		fieldOf("id", int8s), fieldOf("at", point), fieldOf("at.x", texts), fieldOf("path", arrow.ListOf(arrow.LargeListOf(point))),
		fieldOf("places", arrow.MapOf(texts, point)), fieldOf("shape", arrowtest.Registered(point)),
		fieldOf("twin", int8s), fieldOf("twin", texts), fieldOf("ID", texts))
}

func TestProjection(t *testing.T) {
	for names, want := range map[string]string{
		"at.y id":                          "at struct<y int8>, id int8",
		"at.y at id id":                    "at struct<x int8, y int8>, id int8",
		"at.x":                             "at.x utf8",
		"twin":                             "twin int8, twin utf8",
		"path.y":                           "path list<item large_list<item struct<y int8>>>",
		"path.item.item.y":                 "path list<item large_list<item struct<y int8>>>",
		"path.list.element.list.element.y": "path list<item large_list<item struct<y int8>>>",
		"places.value.x":                   "places map<entries! struct<key! utf8, value struct<x int8>>>",
		"places.key":                       "places list<entries! struct<key! utf8>>",
		"shape":                            "shape extension:struct<x int8, y int8>",
		"shape.x shape.y":                  "shape extension:struct<x int8, y int8>",
		"shape.y":                          "shape struct<y int8>",
		"":                                 "",
	} {
		expectOutline(t, names, must(shop().Project(strings.Fields(names), false)), want)
	}
	expectOutline(t, "any case", must(shop().Project([]string{"AT.Y"}, true)), "at struct<y int8>")
}

func TestNamesThatMeanNoSingleColumn(t *testing.T) {
	for name, want := range map[string]string{
		"plaices": `no column is named "plaices"; nearest: "places"`,
		"id.x":    `no column is named "id.x"`,
		"Id":      `it matches "id" and "ID"`,
		"twin":    "2 columns have it",
	} {
		if _, err := shop().Find(name, true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestKeptDictionariesGoBackToTheirDeclaredType(t *testing.T) {
	tree := treeOf(fieldOf("a", arrow.MapOf(texts, arrow.ListOf(blobs))), fieldOf("b", dictionaryOf(texts)),
		fieldOf("c", arrowtest.Unregistered(texts)), fieldOf("d", int8s))
	kept := tree.Keep(func(leaf *Node) bool { return leaf.Layout != int8s })
	expectOutline(t, "kept", kept, "a map<entries! struct<key! utf8, value list<item dictionary:binary kept_dictionary=true>>>, "+
		"b dictionary:utf8, c utf8 name=test.unregistered, d int8")
	if diff := arrowtest.DiffSchemas(tree.Schema(), AsDeclared(kept.Schema())); diff != "" {
		t.Error(diff)
	}
}
