package arrowtest

import (
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Registered returns an extension type that this package registers.
func Registered(storage arrow.DataType) arrow.ExtensionType {
	return &extension{arrow.ExtensionBase{Storage: storage}, "test.registered", "v1"}
}

// Unregistered returns an extension type that readers do not know. It reads
// back as its storage type and two keys, which [DiffSchemas] takes as the same.
func Unregistered(storage arrow.DataType) arrow.ExtensionType {
	return &extension{arrow.ExtensionBase{Storage: storage}, "test.unregistered", `{"v":2}`}
}

func init() {
	if err := arrow.RegisterExtensionType(Registered(arrow.Null)); err != nil {
		panic(err)
	}
}

type extension struct {
	arrow.ExtensionBase
	name, parameters string
}

type extensionArray struct{ array.ExtensionArrayBase }

func (*extension) ArrayType() reflect.Type { return reflect.TypeFor[extensionArray]() }
func (e *extension) ExtensionName() string { return e.name }
func (e *extension) Serialize() string     { return e.parameters }
func (e *extension) String() string        { return e.name + "<" + e.Storage.String() + ">" }

func (e *extension) Deserialize(storage arrow.DataType, parameters string) (arrow.ExtensionType, error) {
	return &extension{arrow.ExtensionBase{Storage: storage}, e.name, parameters}, nil
}

func (e *extension) ExtensionEquals(other arrow.ExtensionType) bool {
	return e.name == other.ExtensionName() && e.parameters == other.Serialize() && arrow.TypeEqual(e.Storage, other.StorageType())
}
