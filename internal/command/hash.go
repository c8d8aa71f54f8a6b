package command

var hashCommands = []spec{}
