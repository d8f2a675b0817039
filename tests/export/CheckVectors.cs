// Holds the C# runtime to vectors.json, and prints how many vectors it passed. The levels are the
// compiled ones, so the runtime must have been exported from vectors.toml.

using System;
using System.Collections.Generic;
using System.IO;
using System.Text.Json;
using System.Text.Json.Nodes;
using Rungs;

static class CheckVectors
{
    static readonly JsonSerializerOptions SnakeCase = new() { PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower };

    static T Read<T>(JsonNode? node) => node.Deserialize<T>(SnakeCase)!;

    static void AssertEqual<T>(T found, JsonNode? expected)
    {
        JsonNode? written = JsonSerializer.SerializeToNode(found, SnakeCase);
        if (!JsonNode.DeepEquals(written, expected))
        {
            throw new InvalidDataException($"{expected?.GetPath()}: {written} is not {expected}");
        }
    }

    static void CheckMove(JsonNode vector)
    {
        var searches = new Queue<JsonNode?>(vector["searches"]!.AsArray());
        string move = Ladder.Levels[(int)vector["level"]!].ChooseMove(Read<Turn>(vector), request =>
        {
            JsonNode search = searches.Dequeue()!;
            AssertEqual(new { request.Nodes, request.Depth, request.Seed }, search["request"]);
            return Read<BotReply>(search["reply"]);
        });
        AssertEqual(move, vector["move"]);
        AssertEqual(searches.Count, 0);
    }

    static void Main()
    {
        JsonNode vectors = JsonNode.Parse(File.ReadAllText("vectors.json"))!;
        AssertEqual(Ladder.Levels, vectors["levels"]);
        AssertEqual(Ladder.Adaptive, vectors["adaptive"]);

        JsonArray moves = vectors["moves"]!.AsArray();
        foreach (JsonNode? vector in moves) CheckMove(vector!);

        AssertEqual(Ladder.Adaptive.Start(), vectors["start"]);
        JsonArray updates = vectors["updates"]!.AsArray();
        foreach (JsonNode? vector in updates)
        {
            PlayerState before = Read<PlayerState>(vector!["state"]);
            AssertEqual(Ladder.Adaptive.Update(before, (int)vector["level"]!, (double)vector["score"]!), vector["after"]);
        }
        Console.WriteLine(moves.Count + updates.Count);
    }
}
