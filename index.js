module.exports = {
	...require('./dist/credentials/BctrlApi.credentials.js'),
	...require('./dist/nodes/Bctrl/Bctrl.node.js'),
	...require('./dist/nodes/Bctrl/BctrlToolkit.node.js'),
	...require('./dist/nodes/Bctrl/BctrlToolServer.node.js'),
	...require('./dist/nodes/Bctrl/BctrlToolTrigger.node.js'),
	...require('./dist/nodes/Bctrl/BctrlTrigger.node.js'),
};
