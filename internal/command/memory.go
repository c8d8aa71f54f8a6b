package command

var memoryCommands = []spec{}
