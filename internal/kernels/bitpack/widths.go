package bitpack

// The routines that move groups take their width as the size of an array type.
// The compiler makes one copy for each size, in which every shift and offset is
// a constant.

// maxConstantWidth is the greatest width that has routines of its own.
const maxConstantWidth = 32

// routines holds the routines for T, at their width less one.
type routines[T unsigned] struct {
	unpack [maxConstantWidth]func(dst []T, src []byte)
	pack   [maxConstantWidth]func(dst []byte, src []T)
}

var (
	routines8  = routinesFor[uint8]()
	routines32 = routinesFor[uint32]()
	routines64 = routinesFor[uint64]()
)

func routinesFor[T unsigned]() *routines[T] {
	return &routines[T]{
		unpack: [...]func([]T, []byte){
			unpackGroups[[1]byte, T], unpackGroups[[2]byte, T], unpackGroups[[3]byte, T], unpackGroups[[4]byte, T],
			unpackGroups[[5]byte, T], unpackGroups[[6]byte, T], unpackGroups[[7]byte, T], unpackGroups[[8]byte, T],
			unpackGroups[[9]byte, T], unpackGroups[[10]byte, T], unpackGroups[[11]byte, T], unpackGroups[[12]byte, T],
			unpackGroups[[13]byte, T], unpackGroups[[14]byte, T], unpackGroups[[15]byte, T], unpackGroups[[16]byte, T],
			unpackGroups[[17]byte, T], unpackGroups[[18]byte, T], unpackGroups[[19]byte, T], unpackGroups[[20]byte, T],
			unpackGroups[[21]byte, T], unpackGroups[[22]byte, T], unpackGroups[[23]byte, T], unpackGroups[[24]byte, T],
			unpackGroups[[25]byte, T], unpackGroups[[26]byte, T], unpackGroups[[27]byte, T], unpackGroups[[28]byte, T],
			unpackGroups[[29]byte, T], unpackGroups[[30]byte, T], unpackGroups[[31]byte, T], unpackGroups[[32]byte, T],
		},
		pack: [...]func([]byte, []T){
			packGroups[[1]byte, T], packGroups[[2]byte, T], packGroups[[3]byte, T], packGroups[[4]byte, T],
			packGroups[[5]byte, T], packGroups[[6]byte, T], packGroups[[7]byte, T], packGroups[[8]byte, T],
			packGroups[[9]byte, T], packGroups[[10]byte, T], packGroups[[11]byte, T], packGroups[[12]byte, T],
			packGroups[[13]byte, T], packGroups[[14]byte, T], packGroups[[15]byte, T], packGroups[[16]byte, T],
			packGroups[[17]byte, T], packGroups[[18]byte, T], packGroups[[19]byte, T], packGroups[[20]byte, T],
			packGroups[[21]byte, T], packGroups[[22]byte, T], packGroups[[23]byte, T], packGroups[[24]byte, T],
			packGroups[[25]byte, T], packGroups[[26]byte, T], packGroups[[27]byte, T], packGroups[[28]byte, T],
			packGroups[[29]byte, T], packGroups[[30]byte, T], packGroups[[31]byte, T], packGroups[[32]byte, T],
		},
	}
}
