title: the MongoDB operator
source: mongodb/mongodb-kubernetes-operator
read: controllers/replica_set_controller.go
groups: mongodbcommunity.mongodb.com
rules:
  # The tag has a suffix only on MongoDB's own registries, so no setting can move the image as it is.
  - name: mongodb-community
    match: {apiVersion: mongodbcommunity.mongodb.com/*, kind: MongoDBCommunity}
    warn: "the MongoDB operator pulls its MONGODB_IMAGE with a tag made from {spec.version} hint: add it with --image"
    unless: ["*/mongo*:{spec.version}*"]
