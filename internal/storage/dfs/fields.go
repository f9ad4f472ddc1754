package dfs

// The numbers of the fields in use, from Hadoop's hdfs.proto, encryption.proto and Client*Protocol.proto.
const (
	// Most requests open with a path, and most responses hold one value.
	requestPath, responseValue = 1, 1

	// GetBlockLocationsRequestProto, GetListingRequestProto and DirectoryListingProto
	locateOffset, locateLength       = 2, 3
	listAfter, listLocations         = 2, 3
	listingEntries, listingRemaining = 1, 2

	// FsServerDefaultsProto
	defaultsEncrypt = 6

	// AddBlockRequestProto and AbandonBlockRequestProto
	addClient, addExcluded, addFileID                       = 2, 4, 5
	abandonBlock, abandonPath, abandonClient, abandonFileID = 1, 2, 3, 4

	// HdfsFileStatusProto, FileEncryptionInfoProto and EncryptionZoneProto
	statusLocations, statusEncryption                                               = 12, 15
	encryptionSuite, encryptionKey, encryptionIV, encryptionName, encryptionVersion = 1, 3, 4, 5, 6
	zonePath                                                                        = 2

	// LocatedBlocksProto, LocatedBlockProto, ExtendedBlockProto and TokenProto
	fileLength, fileBlocks, fileIsOpen, fileLastBlock, fileLastIsComplete = 1, 2, 3, 4, 5
	blockID, blockOffset, blockNodes, blockToken                          = 1, 2, 3, 5
	idSize                                                                = 4
	tokenIdentifier, tokenPassword                                        = 1, 2

	// DatanodeInfoProto, DatanodeIDProto and GetReplicaVisibleLengthRequestProto
	nodeID                                       = 1
	nodeIP, nodeName, nodeDataPort, nodeCallPort = 1, 2, 4, 6
	replicaBlock                                 = 1
)
